"""Conversations that outlive the process: what the page, the MCP server and the terminal share."""

from rosesql.saved.chat import SavedChat
from rosesql.saved.library import Library
from rosesql.saved.store import Summary
from rosesql.saved.turns import SavedTurn

__all__ = ["Library", "SavedChat", "SavedTurn", "Summary"]
