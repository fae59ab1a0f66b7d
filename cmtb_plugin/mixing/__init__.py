"""A tree, its translation and their link posteriors to a code-mixed tree."""
