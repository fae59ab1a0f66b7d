"""Learning from the user's trees."""
