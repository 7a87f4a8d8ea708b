"""The model reads the question."""
