"""Statistics on counts of trials. They know no game and no file."""
