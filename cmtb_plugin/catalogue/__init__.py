"""What is known of languages and treebanks."""
