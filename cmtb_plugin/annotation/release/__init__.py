"""The repository that Universal Dependencies asks for, by its release checklist."""
