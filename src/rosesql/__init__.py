"""Talk to your database, on your own machine. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rosesql.conversation import Conversation
    from rosesql.database import Database, connect
    from rosesql.errors import RoseSQLError
    from rosesql.reply import Option, Reply

__all__ = ["Conversation", "Database", "Option", "Reply", "RoseSQLError", "connect"]

_MODULES = {
    "Conversation": "conversation",
    "Database": "database",
    "connect": "database",
    "RoseSQLError": "errors",
    "Option": "reply",
    "Reply": "reply",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command starts quickly.
    if name not in _MODULES:
        raise AttributeError(f"module 'rosesql' has no attribute {name!r}")
    return getattr(import_module(f"rosesql.{_MODULES[name]}"), name)
