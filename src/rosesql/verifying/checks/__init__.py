"""Checks over a state. Each is a small function that names a problem, and mends it if it can."""

from dataclasses import replace

from rosesql.state.query import Block, Query
from rosesql.turns.context import Context
from rosesql.verifying.checks.bare_column import bare_column
from rosesql.verifying.checks.impossible_conjunction import impossible_conjunction
from rosesql.verifying.checks.multiplied_by_join import multiplied_by_join
from rosesql.verifying.checks.not_in_over_nulls import not_in_over_nulls
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.checks.wrong_key import wrong_key
from rosesql.verifying.own_blocks import rewrite_own_blocks

BLOCK_CHECKS = (
    wrong_key,
    bare_column,
    impossible_conjunction,
    multiplied_by_join,
    not_in_over_nulls,
)
_MOST_MENDS = 4


def check_blocks(query: Query, context: Context, mend: bool) -> tuple[Query, list[Problem]]:
    """The query with what could be mended, and the problems that remain."""
    remaining: list[Problem] = []

    def check(block: Block) -> Query:
        for find_problem in BLOCK_CHECKS:
            for _ in range(_MOST_MENDS):
                problem = find_problem(block, context)
                if not (problem and mend and problem.mended):
                    break
                if problem.is_a_guess:
                    remaining.append(replace(problem, is_grave=False))
                if not isinstance(problem.mended, Block):
                    return rewrite_own_blocks(problem.mended, check)
                block = problem.mended
            else:
                problem = find_problem(block, context)
            remaining.extend([problem] if problem else [])
        return block

    return rewrite_own_blocks(query, check), remaining
