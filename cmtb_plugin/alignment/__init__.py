"""Sentence pairs to link posteriors p(e_i | f_j), null included."""
