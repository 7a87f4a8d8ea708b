"""What every command does around its work."""

from collections.abc import Iterator
from contextlib import contextmanager

from typer import Exit

from rosesql.cli.failures import failure
from rosesql.cli.output import JsonLines, Output


@contextmanager
def open_output(as_json: bool) -> Iterator[Output]:
    """Reports a failure in the form that was asked for, and sets the exit status."""
    if as_json:
        output: Output = JsonLines()
    else:
        from rosesql.cli.screen import Screen

        output = Screen()
    try:
        yield output
    except BrokenPipeError:
        raise
    except Exception as error:
        output.fail(failure(error))
    if output.failed:
        raise Exit(1)
