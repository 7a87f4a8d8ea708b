"""The `rosesql` command."""
