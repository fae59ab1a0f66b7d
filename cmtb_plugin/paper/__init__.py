"""The papers' systems, grids and tables."""
