"""The `rosesql` command."""

from rosesql.cli.app import main

__all__ = ["main"]
