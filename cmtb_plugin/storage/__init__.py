"""Atomic writes, versioned files, the cache and downloads."""
