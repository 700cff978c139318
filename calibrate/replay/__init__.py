"""Recordings, drawing, live play, and recorded runs against bots."""
