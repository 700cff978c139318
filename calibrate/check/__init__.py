"""Prove that a game is fit to be measured."""
