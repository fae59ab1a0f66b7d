"""Cross-lingual word vectors and clusters."""
