"""Imports a library that comes with one of the package's extras."""

from importlib import import_module
from types import ModuleType

from rosesql.errors import InputError


def require(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        command = f'pip install "rosesql[{extra}]"'
        raise InputError(f"{purpose} needs {module}. Install it with: {command}") from error
