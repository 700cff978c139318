"""Hold the bots against players: how far to trust them, and where they must aim instead."""
