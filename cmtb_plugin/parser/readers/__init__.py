"""AllenNLP's dataset readers. No constructor opens a file."""
