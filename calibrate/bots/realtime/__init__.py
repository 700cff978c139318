"""The built-in bot for rules that run in real time, where a move is the input held for a tick."""
