"""Pictures drawn from saved results. Nothing here plays a game."""
