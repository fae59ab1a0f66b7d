"""Scores to trees, whichever engine runs the network."""
