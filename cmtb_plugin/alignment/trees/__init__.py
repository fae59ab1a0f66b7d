"""Gildea's tree-based aligners."""
