"""What plain text and trees teach a segmenter."""
