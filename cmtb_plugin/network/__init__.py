"""The modules of the parser and their losses, in PyTorch alone."""
