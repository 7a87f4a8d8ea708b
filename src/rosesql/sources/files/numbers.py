"""The ways that people write numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rosesql.sources.files.grid import STORED_NUMBER
from rosesql.sources.reading_options import DecimalMark

_CURRENCY = r"[$€£¥₹₩₽₺₪₫₴฿]|(?:US|R|A|C|NZ|HK)\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR"
_CURRENCY += r"|CNY|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|NZD|SGD|HKD|kr\.?|zł|Kč|Ft"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−])?\s*(?P<before>{_CURRENCY})?\s*(?P<inner>[-−(])?"
    r"(?P<digits>[0-9.,](?:[0-9.,'’\s]*[0-9])?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<last>[-)])?\s*(?P<after>{_CURRENCY}|%)?(?P<close>\))?"
)
# How Excel's accounting format shows zero.
_DASH = re.compile(rf"({_CURRENCY})\s*[-–]\??\??|[-–]\s*({_CURRENCY})")
_FOOTNOTE_MARK = r"(?:\s*[*†‡]+|\s*\[\w{1,8}\]|\s*\([a-zA-Z][^()]*\)|\s[pre])$"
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
    is_annotated: bool = False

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
    if len(text) > 80:
        return None
    if dash := _DASH.fullmatch(bare):
        return NumberSpelling(text, "", frozenset(_MARK), dash[1] or dash[2])
    plain, annotations = re.subn(_FOOTNOTE_MARK, "", bare)
    if not (found := _NUMBER.fullmatch(plain)):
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
    power = found["power"] or ""
    return NumberSpelling(text, digits, marks, unit, power, annotations > 0) if marks else None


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
    return f"CAST({_plain(cell, spellings, mark)} AS {type_})"


def approximate_sql(cell: str, mark: DecimalMark) -> str:
    """A DOUBLE from any cell, and NULL where it has no figure."""
    cell = f"regexp_replace({cell}, '{_FOOTNOTE_MARK}|kr\\.', '', 'g')"
    text = _signed(cell, ".")
    if mark == "comma":
        text = f"if(starts_with({cell}, '{STORED_NUMBER}'), {text}, {_signed(cell, ',')})"
    return f"TRY_CAST({text} AS DOUBLE)"


def _plain(cell: str, spellings: Sequence[NumberSpelling], mark: DecimalMark) -> str:
    """SQL for the text as a cast takes it."""
    bare = cell
    if any(s.is_annotated for s in spellings):
        bare = f"regexp_replace({bare}, '{_FOOTNOTE_MARK}', '')"
    for unit in sorted({s.unit for s in spellings if s.unit}, key=len, reverse=True):
        bare = f"replace({bare}, '{unit}', '')"
    written = [s for s in spellings if not s.is_stored]
    text = bare
    if mark == "comma" or not all(re.fullmatch(r"[-+]?[0-9.]+([eE].*)?", s.text) for s in written):
        text = _signed(bare, _MARK[mark], "0")
        if any(s.power for s in written):
            text = f"if(regexp_matches({bare}, '[eE]'), replace({bare}, ',', '.'), {text})"
    if len(written) < len(spellings):
        return f"if(starts_with({cell}, '{STORED_NUMBER}'), ({bare})[2:], {text})"
    return text


def _signed(cell: str, mark: str, lead: str = "") -> str:
    digits = f"replace(regexp_replace({cell}, '[^0-9{mark}]', '', 'g'), ',', '.')"
    return f"if(regexp_matches({cell}, '[-−(]'), '-{lead}', '{lead}') || {digits}"
