"""Summaries as text for a person."""

from rosesql.evaluation.intervals import Estimate, Share
from rosesql.evaluation.summary import Lift, Summary

_Row = tuple[str, Estimate | None]


def summary_lines(summary: Summary) -> list[str]:
    rows: list[_Row] = [("TDEX", summary.tdex), ("Macro F1", summary.macro_f1)]
    for name, scores in summary.by_type.items():
        rows += [(f"  {name} precision", scores.precision), (f"  {name} recall", scores.recall)]
    rows += [
        ("Question match", summary.question_match),
        *((f"  turn {turn}", found) for turn, found in summary.by_turn.items()),
        *((f"  {level}", found) for level, found in summary.by_hardness.items()),
        ("Interaction match", summary.interaction_match),
        ("Queries that run, of those tried", summary.queries_that_run),
        ("Queries that run, of all turns", summary.turns_answered),
    ]
    for level, answers in summary.by_confidence.items():
        rows += [
            (f"Right, at {level} confidence", answers.right),
            (f"Wrong, at {level} confidence", answers.wrong),
        ]
    lines = [
        summary.run,
        f"{summary.dialogues:,} dialogues, {summary.turns:,} turns, {summary.history} history",
        *_table(rows, "%", sign=""),
    ]
    if timing := summary.seconds_per_turn:
        lines.append(f"Seconds a turn: {timing.mean:g} on average, {timing.median:g} at the median")
    return [*lines, f"Each turn is in {summary.results}"]


def lift_lines(lift: Lift) -> list[str]:
    rows: list[_Row] = [
        ("TDEX", lift.tdex),
        ("Question match", lift.question_match),
        ("Interaction match", lift.interaction_match),
    ]
    return [f"Lift of {lift.run} over plain, paired", *_table(rows, "points", sign="+")]


def _table(rows: list[_Row], unit: str, sign: str) -> list[str]:
    lines = [f"{'':32} {unit:>6}  {'95% interval':>16}"]
    for title, found in rows:
        if found:
            interval = f"{found.low:{sign}.1f} to {found.high:{sign}.1f}"
            counts = f"  {found.count:,} of {found.of:,}" if isinstance(found, Share) else ""
            lines.append(f"{title:32} {found.percent:>{sign}6.1f}  {interval:>16}{counts}")
    return lines
