"""Keeps the passwords on the command line out of messages that repeat an argument."""

import re
import sys

_IN_AN_ADDRESS = re.compile(r"[^\s:/@]*:/*[^\s:/@]*(:.+@)|[^\s:/@]*(:.+@)", re.S)
_IN_A_PARAMETER = re.compile(r"(?:pass|pwd|token|secret|credential|key)\w*(=[^&;]+)", re.I)


def without_passwords(message: str) -> str:
    for argument in sys.argv[1:]:
        if address := _IN_AN_ADDRESS.search(argument):
            message = _masked(message, address[1] or address[2], ":***@")
        for secret in _IN_A_PARAMETER.findall(argument):
            message = _masked(message, secret, "=***")
    return message


def _masked(message: str, secret: str, mask: str) -> str:
    """Also as `repr` quotes it, and as a path spells it."""
    for spelling in (secret, repr(secret)[1:-1], re.sub("/+", "/", secret)):
        message = message.replace(spelling, mask)
    return message
