"""What is saved for the user between runs."""
