"""Files to plain values and back, and the data folder."""
