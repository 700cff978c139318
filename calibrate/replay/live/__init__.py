"""A person plays the very simulation that the bots play."""
