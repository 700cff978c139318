"""How recorded runs, or one bot, move differently from a bot on the same deals."""
