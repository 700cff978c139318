"""`playtest`: the levels whose results would most improve the table, for a budget of minutes."""
