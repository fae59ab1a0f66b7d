"""Files to plain values and back, and tokenising."""
