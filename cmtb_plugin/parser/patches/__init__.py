"""What the plugin changes in AllenNLP itself."""
