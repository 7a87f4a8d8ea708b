"""What is known about a database, as plain data."""
