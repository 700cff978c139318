"""Write the level table in the languages that games are built in."""
