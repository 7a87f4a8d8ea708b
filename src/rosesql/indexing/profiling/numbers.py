"""Recognises numbers that are stored as text, and the unit of any number."""

import re
from dataclasses import replace

from rosesql.catalog.names import words
from rosesql.catalog.profile import Form, Profile, Unit
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing.profiling.missing import is_blank
from rosesql.indexing.samples import Sample, Samples

_SIGN = r"[$€£¥₹%]|USD|EUR|GBP|CHF|CAD|AUD"
_SIGNS = re.compile(rf"{_SIGN}|[ '\u00a0\u202f()]")
_AROUND = rf"[-+(]? ?(?:{_SIGN})? ?-?(?:%s)[ \u00a0]?(?:{_SIGN})?\)?".replace("%s", "{}")
_BY_DECIMAL_MARK = {
    ".": re.compile(_AROUND.format(r"(0|[1-9]\d*|[1-9]\d?\d?([,' ]\d\d\d?)*[,' ]\d{3})(\.\d+)?")),
    ",": re.compile(_AROUND.format(r"(0|[1-9]\d*|[1-9]\d?\d?([. \u00a0\u202f]\d{3})+)(,\d+)?")),
}
_NOT_AMOUNTS = frozenset(
    "id code cd no number num nbr zip postcode phone tel fax sku ref version ip name title".split()
)
_UNIT_WORDS = {
    Unit.CENTS: "cents cent pence pennies minor",
    Unit.THOUSANDS: "thousands",
    Unit.MILLISECONDS: "ms msec millis milliseconds",
    Unit.SECONDS: "sec secs seconds",
    Unit.MINUTES: "min mins minutes",
    Unit.HOURS: "hrs hours",
    Unit.DAYS: "days",
    Unit.PERCENT: "pct percent percentage",
    Unit.BASIS_POINTS: "bps",
}
UNITS = {word: unit for unit, names in _UNIT_WORDS.items() for word in names.split()}
_SHARES = frozenset("rate ratio share fraction discount margin probability".split())
_SAID_UNIT = re.compile(
    rf"(?i)(?:^|\b(?:in|as) (?:\w+ )?|[(,;] ?|\b(?=cents))({'|'.join(UNITS)})\b"
)
_LETTERS = {"k": Unit.THOUSANDS, "s": Unit.SECONDS}
_MONEY = frozenset("amount amt price total subtotal fee cost mrr revenue balance".split())
_SHARE_THAT_MUST_FIT = 0.75
_TRIED = 500


def number_profile(column: Column, sample: Sample) -> Profile | None:
    if column.part is Part.KEY or column.holds not in (Holds.TEXT, Holds.NUMERIC_TEXT):
        return None
    if column.holds is Holds.TEXT and not _NOT_AMOUNTS.isdisjoint(words(column.name)[-1:]):
        return None
    if column.holds is Holds.NUMERIC_TEXT:
        return Profile(Form.NUMBER_TEXT, "" if sample.whole else ".")
    values = sample.values[:: len(sample.values) // _TRIED + 1]
    texts = [str(value).strip() for value in values if not is_blank(value)]
    if not any(character.isdigit() for text in texts[:5] for character in text):
        return None
    fitting = {mark: list(filter(form.fullmatch, texts)) for mark, form in _BY_DECIMAL_MARK.items()}
    mark = max(fitting, key=lambda mark: len(fitting[mark]))
    if len(fitting[mark]) < _SHARE_THAT_MUST_FIT * len(texts):
        return None
    signs = sorted(set("".join(_SIGNS.findall("".join(fitting[mark])))))
    reason = f"its values are like {max(fitting[mark], key=len)!r}"
    return Profile(Form.NUMBER_TEXT, mark + "".join(signs), reasons=(reason,))


def with_doubts_of_cents(
    profiles: dict[Column, Profile], samples: Samples
) -> dict[Column, Profile]:
    """A whole amount may be in cents, where others are, a currency is named, or it ends in 99."""
    signs = {c.table for c in profiles if "currency" in words(c.name)}
    has_cents = any(profile.unit is Unit.CENTS for profile in profiles.values())

    def may_be_cents(column: Column) -> bool:
        values = samples.get((column.table, column.name), Sample()).values
        if not values or any(type(value) is not int for value in values):
            return False
        prices = sum(str(value).endswith(("99", "95")) for value in values if int(value) > 999)
        return has_cents or column.table in signs or prices > len(values) / 4

    return profiles | {
        column: replace(profile, undecided=("whole units", Unit.CENTS))
        for column, profile in profiles.items()
        if profile.form is Form.PLAIN and not profile.unit and "int" in column.type.lower()
        if _MONEY.intersection(words(column.name)[-1:]) and may_be_cents(column)
    }


def unit_of(column: Column, profile: Profile, sample: Sample) -> tuple[Unit | None, str]:
    is_number = column.holds is Holds.NUMBER or profile.form is Form.NUMBER_TEXT
    if not is_number or column.part is Part.KEY or profile.form is Form.FLAG:
        return None, ""
    if "%" in profile.pattern:
        return Unit.PERCENT, "its values end in %"
    name = words(column.name.replace("%", " percent"))
    # At the front of a name, min is the least. After "per", a unit is not the figure's own.
    own = name[: name.index("per")] if "per" in name else name
    named = [UNITS[word] for at, word in enumerate(own) if word in UNITS and (at or word != "min")]
    named += [_LETTERS[word] for word in own[1:][-1:] if word in _LETTERS]
    said = _SAID_UNIT.search(column.comment.replace("%", "percent"))
    unit = UNITS[said[1].lower()] if said else named[-1] if named else None
    if unit is Unit.PERCENT or (not unit and not _SHARES.isdisjoint(name)):
        numbers = [value for value in sample.values if not isinstance(value, str)]
        if (
            all(abs(n) <= 1 for n in numbers)
            and any(n % 1 for n in numbers)
            and not (said or "in" in name)
        ):
            return Unit.FRACTION, "its name suggests a share, and no value is above 1"
        if "probability" in name and numbers and 1 < max(numbers) <= 100:
            return Unit.PERCENT, "it is a probability, and has values above 1"
    return unit, f"its {'comment' if said else 'name'} says {unit}" if unit else ""
