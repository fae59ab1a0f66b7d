"""A user's resources to a training set."""
