"""What to know before quoting a figure. A note shows only where the data calls for it."""

from rosesql.answering.audit.lost_rows import lost_to_joins, lost_to_nulls
from rosesql.answering.audit.periods import partial_periods, skipped_periods
from rosesql.answering.audit.probe import Probe
from rosesql.answering.audit.ties import cut_ties
from rosesql.answering.audit.unread_cells import unread_cells
from rosesql.answering.audit.unused_columns import unused_discounts, unused_statuses
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.state.tree import is_apart

_AUDITS = (
    cut_ties,
    unused_discounts,
    unused_statuses,
    partial_periods,
    skipped_periods,
    unread_cells,
)


def audit(probe: Probe) -> list[str]:
    notes: list[str] = []
    # These count the rows of the whole join, which no figure over its own rows is made of.
    for check in _AUDITS if is_apart(probe.block) else (*_AUDITS, lost_to_nulls, lost_to_joins):
        try:
            notes += check(probe)
        except (QueryError, StateError):
            continue
        except DeadlineError:
            return [*notes, "Checking for ties, gaps and lost rows took too long, and was stopped."]
    return list(dict.fromkeys(notes))
