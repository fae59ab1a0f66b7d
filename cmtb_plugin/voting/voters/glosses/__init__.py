"""What a glossed sentence has to vote with: its labels, its translations, and rules over both."""
