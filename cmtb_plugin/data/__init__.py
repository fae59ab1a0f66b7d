"""The data folder, and the kinds of resource with their checks."""
