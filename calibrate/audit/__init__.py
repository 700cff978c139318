"""Compare the bot with players: how well it predicts them, and how to correct its targets."""
