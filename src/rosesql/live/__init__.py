"""Keeps an open database in step with its file, its schema and its glossary."""
