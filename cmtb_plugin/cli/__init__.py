"""The `cmtb` command: arguments and printing."""
