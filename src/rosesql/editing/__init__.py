"""Turns that need no model: pointing, given SQL, the rows behind, and commands."""
