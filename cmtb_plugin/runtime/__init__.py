"""Parsing with a trained network, whichever engine runs it."""
