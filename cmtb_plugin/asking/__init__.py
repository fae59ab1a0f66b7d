"""Asking a large language model for trees."""
