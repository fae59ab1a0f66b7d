"""Aligners that see words only."""
