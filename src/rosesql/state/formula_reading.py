"""A formula in a reading: its template, with each argument said in its place."""

import re
from collections.abc import Callable

from rosesql.catalog.names import spoken
from rosesql.state import wording
from rosesql.state.analysis_reading import Say
from rosesql.state.query import Expression, Field, Formula
from rosesql.state.tree import find, sources_used

_TEXT_OR_SLOT = re.compile(r"'[^']*'|\b_(\d+)\b")


def say_formula(formula: Formula, say: Say, operand: Callable[[Expression], str]) -> str:
    first = next(iter(find(Field, formula)), None)

    def fill(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        argument = formula.arguments[int(found[1]) - 1]
        # After WHEN or WHERE, a condition has keywords to set it apart.
        apart = found.string[: found.start()].endswith(("WHEN ", "WHERE "))
        is_worded = isinstance(argument, Formula) and argument.template in wording.FORMULAS
        computed = isinstance(argument, Formula) and not (
            (is_worded and "*" not in argument.template) or not argument.dialect
        )
        if (
            isinstance(argument, Field)
            and len(sources_used(formula)) == 1
            and argument is not first
        ):
            return spoken(argument.column)
        if computed and not apart:
            return f"({say(argument)})"
        return say(argument) if apart else operand(argument)

    return _TEXT_OR_SLOT.sub(fill, wording.FORMULAS.get(formula.template, formula.template))
