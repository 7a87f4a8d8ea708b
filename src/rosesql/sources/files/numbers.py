"""The ways that people write numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rosesql.sources.files.grid import STORED_NUMBER
from rosesql.sources.reading_options import DecimalMark

_CURRENCY = r"[$€£¥₹₩₽₺₪₫₴฿]|(?:US|R|A|C|NZ|HK)\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−])?\s*(?P<before>{_CURRENCY})?\s*(?P<inner>[-−(])?"
    r"(?P<digits>[0-9.,](?:[0-9.,'’\s]*[0-9])?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<last>[-)])?\s*(?P<after>{_CURRENCY}|%)?(?P<close>\))?"
)
_WHOLE = r"(?:\d*|[1-9]\d{{0,2}}(?:[{0}'’\s]\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}})"
_DIGITS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(_WHOLE.format(",") + r"(?:\.\d+)?"),
    "comma": re.compile(_WHOLE.format(r"\.") + r"(?:,\d+)?"),
}
_MARK: dict[DecimalMark, str] = {"point": ".", "comma": ","}
_WRITTEN_WITH_A_POINT = frozenset("$£¥₹")
_MOST_EXACT_PLACES = 9
_DOUBLE_DIGITS = 17
_WIDEST_DECIMAL = 38
_PHONE_DIGITS = 10


@dataclass(frozen=True)
class NumberSpelling:
    text: str
    digits: str
    marks: frozenset[DecimalMark]
    """The decimal marks under which it is a number."""
    unit: str = ""
    power: str = ""

    @property
    def is_stored(self) -> bool:
        return self.text.startswith(STORED_NUMBER)

    @property
    def is_code(self) -> bool:
        """A postcode, a phone number or a part number, which is no quantity."""
        if self.is_stored:
            return False
        is_phone = self.text[0] == "+" and self.digits.isdigit() and self.digits[_PHONE_DIGITS:]
        is_part = self.power[1:].isdigit() and self.digits.isdigit()
        return bool(re.match(r"0\d", self.digits) or is_phone or is_part)

    def size(self, mark: DecimalMark) -> tuple[int, int]:
        """How many digits stand before the mark, and after it."""
        whole, _, places = self.digits.partition("." if self.is_stored else _MARK[mark])
        return sum(map(str.isdigit, whole)), len(places)


def number_spelling(text: str) -> NumberSpelling | None:
    bare = text.removeprefix(STORED_NUMBER)
    if len(text) > 80 or not (found := _NUMBER.fullmatch(bare)):
        return None
    digits, unit = found["digits"], found["before"] or found["after"] or ""
    signs = "".join(found[part] or "" for part in ("open", "sign", "inner", "last", "close"))
    if signs not in ("", "+", "-", "−", "()") or (found["before"] and found["after"]):
        return None
    if found["power"] and (unit or signs not in ("", "+", "-") or found["last"]):
        return None
    marks = frozenset(m for m, form in _DIGITS.items() if bare != text or form.fullmatch(digits))
    if len(marks) == 2 and unit in _WRITTEN_WITH_A_POINT and found["before"] and "," in digits:
        marks = frozenset({"point"})
    return NumberSpelling(text, digits, marks, unit, found["power"] or "") if marks else None


def number_sql(cell: str, spellings: Sequence[NumberSpelling], mark: DecimalMark) -> str | None:
    """None if no numeric type would hold every digit."""
    whole, places = map(max, zip(*(s.size(mark) for s in spellings), strict=True))
    if any(s.power for s in spellings) or (
        places > _MOST_EXACT_PLACES
        and all(len(s.digits.lstrip("0.,")) <= _DOUBLE_DIGITS + 1 for s in spellings)
    ):
        type_ = "DOUBLE"
    elif whole + places > _WIDEST_DECIMAL:
        return None
    elif places:
        # Products keep the width, so the narrow one is for numbers that leave room.
        type_ = f"DECIMAL({18 if whole + places <= 8 else _WIDEST_DECIMAL}, {places})"
    else:
        type_ = "BIGINT" if whole <= 18 else "HUGEINT"
    written = [s for s in spellings if not s.is_stored]
    text = cell
    if mark == "comma" or not all(re.fullmatch(r"[-+0-9.eE]+", s.text) for s in written):
        text = _plain(cell, written, _MARK[mark])
    if len(written) < len(spellings):
        text = f"if(starts_with({cell}, '{STORED_NUMBER}'), {cell}[2:], {text})"
    return f"CAST({text} AS {type_})"


def _plain(cell: str, written: Sequence[NumberSpelling], mark: str) -> str:
    bare = cell
    for unit in {s.unit for s in written if s.unit}:
        bare = f"replace({bare}, '{unit}', '')"
    digits = f"replace(regexp_replace({bare}, '[^0-9{mark}]', '', 'g'), ',', '.')"
    signed = f"if(regexp_matches({cell}, '[-−(]'), '-', '') || {digits}"
    if any(s.power for s in written):
        return f"if(regexp_matches({bare}, '[eE]'), replace({cell}, ',', '.'), {signed})"
    return signed
