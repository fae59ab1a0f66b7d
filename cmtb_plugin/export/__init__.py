"""Writing an exported model, and running one without PyTorch."""
