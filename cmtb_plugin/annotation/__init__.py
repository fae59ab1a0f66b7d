"""Suggesting, reviewing and drawing trees."""
