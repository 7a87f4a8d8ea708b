"""What every engine says when a query is stopped."""

from rosesql.errors import CancelledError, DeadlineError


def past_deadline(seconds: float) -> DeadlineError:
    return DeadlineError(
        f"The query was stopped after {seconds:g} s. Narrow it, or raise --timeout."
    )


def cancelled() -> CancelledError:
    return CancelledError("The query was cancelled.")
