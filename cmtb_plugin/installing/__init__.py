"""Setting up an environment, and a folder to start from."""
