"""The server, and spaCy."""
