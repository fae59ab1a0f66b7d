"""Source sentences to target sentences, by an existing MT system."""
