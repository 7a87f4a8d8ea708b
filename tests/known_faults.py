"""A case with a `known_fault` states the right result, which the product does not yet give."""

import pytest


def marks_of(case):
    return [pytest.mark.xfail(reason=case["known_fault"])] if "known_fault" in case else []
