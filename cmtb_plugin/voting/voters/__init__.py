"""One file for each voter. A voter gives a list of ballots for each of some sentences."""
