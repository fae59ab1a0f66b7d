"""A language's resources to weighted trees."""
