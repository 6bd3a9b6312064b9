"""The built-in ranking models, one to a file."""
