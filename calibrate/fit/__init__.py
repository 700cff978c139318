"""Fit the human model to players, by playing the bot with other parameters."""
