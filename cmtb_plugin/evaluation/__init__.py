"""Scores, and the bootstrap."""
