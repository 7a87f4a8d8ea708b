"""Recognises columns that say yes or no."""

from rosesql.catalog.names import words
from rosesql.catalog.profile import FALSE_WORDS, TRUE_WORDS, Form, Plain, Profile
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing.profiling.missing import is_blank
from rosesql.indexing.samples import Sample

_FLAG_WORDS = frozenset("is has flag flg ind yn deleted active enabled current".split())
_OPPOSITES = {"1": "0", "t": "f", "y": "n", "yes": "no", "true": "false"}
_OPPOSITES |= {no: yes for yes, no in _OPPOSITES.items()}
_MOST_SPELLINGS = 12


def flag_profile(column: Column, sample: Sample) -> Profile | None:
    if column.type.lower().startswith("bool") and all(type(v) is bool for v in sample.values):
        return Profile(Form.FLAG, true=(True,), false=(False,))
    if len(sample.values) > _MOST_SPELLINGS or column.part is Part.KEY:
        return None
    said = words(f"{column.name} {column.comment}" if "flag" in column.comment else column.name)
    is_named = not _FLAG_WORDS.isdisjoint(said) or "bool" in column.type.lower()
    values = [value for value in sample.values if not is_blank(value)]
    # SAP ticks a flag with X, and Access stores yes as -1.
    ticks = {"x", "-1"} if is_named else set()
    true = [value for value in values if _word(value) in TRUE_WORDS | ticks]
    false = [value for value in values if _word(value) in FALSE_WORDS]
    is_paired = any(_OPPOSITES.get(_word(yes), "") in map(_word, false) for yes in true)
    if not values or len(true) + len(false) < len(values) or not (is_paired or is_named):
        return None
    is_ticked = sample.has_null or len(values) < len(sample.values)
    true = true or _opposite(false[0], column)
    false = false or ([] if is_ticked else _opposite(true[0], column))
    reason = "its values are " + " and ".join(sorted(map(repr, values)))
    return Profile(Form.FLAG, true=tuple(true), false=tuple(false), reasons=(reason,))


def _word(value: Plain) -> str:
    return str(value).strip().lower().removesuffix(".0")


def _opposite(value: Plain, column: Column) -> list[Plain]:
    """The value that no sampled row has yet."""
    if column.holds is Holds.NUMBER or not isinstance(value, str):
        return [int(not value)]
    word = _OPPOSITES.get(_word(value), "")
    return [word.upper() if value.isupper() else word.title() if value.istitle() else word]
