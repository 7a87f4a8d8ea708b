"""Text on its way in and out of the process, whatever the terminal's encoding."""

import io
import re
import sys
from collections.abc import Iterable, Iterator

from rosesql.errors import InputError

# Control characters, line separators and the marks that reverse the direction of text.
_ACTS_ON_TERMINAL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_UNDECODED = re.compile("[\ud800-\udfff]")


def prepare_streams() -> None:
    """Keep an undecodable byte or an unencodable character from ending the program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")


def is_interactive() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def stdin_lines() -> Iterator[str]:
    for line in sys.stdin or ():
        yield line.removeprefix("\ufeff").rstrip("\r\n")


def inputs(arguments: Iterable[str], skip_blank_lines: bool = False) -> Iterator[str]:
    """The arguments, with `-` standing for the lines of standard input."""
    for argument in arguments:
        if argument == "-":
            yield from (line for line in stdin_lines() if line.strip() or not skip_blank_lines)
        else:
            yield argument


def decoded(text: str) -> str:
    """`text`, unless it holds bytes that did not decode: guessing them would change its meaning."""
    if _UNDECODED.search(text):
        raise InputError("The input does not decode. Use UTF-8 for both it and the terminal.")
    return text


def printable(text: str, encoding: str = "utf-8") -> str:
    """`text` as one line that a terminal shows and does not act on."""
    line = _ACTS_ON_TERMINAL.sub(lambda found: ascii(found[0])[1:-1], text)
    return line.encode(encoding, "backslashreplace").decode(encoding)
