"""Interlinear glossed text: FLEx, ELAN and Toolbox, by way of phrases, to CoNLL-U."""
