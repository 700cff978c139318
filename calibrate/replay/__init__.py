"""Trials and solutions shown again, their pictures, live play, and recorded runs against bots."""
