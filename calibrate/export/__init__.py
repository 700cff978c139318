"""Write the table in the languages that games are built in, and check that it is current."""
