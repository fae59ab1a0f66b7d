"""Hugging Face models: loading, pieces, windows and devices."""
