"""Scores and drawings."""
