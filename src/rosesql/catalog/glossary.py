"""The glossary's text format: lines to entries, with no knowledge of any database."""

import re
import unicodedata
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import reduce

from rosesql.catalog.schema import Catalog, Column
from rosesql.errors import InputError

FORMAT = 1
"""Raise it for any change that an older reader would misread. Every older format must open."""

Name = tuple[str, ...]
"""A table, a column, or a table and its column, as written but without quotes."""

_EXAMPLES = {
    "describe": "describe TABLE.COLUMN: what it holds",
    "synonym": "synonym TABLE.COLUMN: one word, another",
    "metric": "metric PHRASE = SUM(TABLE.COLUMN)",
    "filter": "filter PHRASE = TABLE.COLUMN > 0",
    "exclude": "exclude PHRASE = TABLE.COLUMN = 1",
    "dimension": "dimension PHRASE = CASE WHEN TABLE.COLUMN > 9 THEN 'big' ELSE 'small' END",
    "values": "values TABLE.COLUMN: one value, another",
    "join": "join TABLE.COLUMN = TABLE.COLUMN",
    "hide": "hide TABLE.COLUMN",
    "stored": "stored TABLE.COLUMN: unix seconds",
    "zone": "zone Europe/Paris",
    "fiscal": "fiscal April",
    "format": f"format {FORMAT}",
}
_STRAIGHT = str.maketrans("‘’‚“”„", "'''\"\"\"", "\ufeff\u200b")
_BARE = r"[^\s.,:=#\"'`\[\]]+"
_PART = rf"""(?:"(?:[^"]|"")+"|'(?:[^']|'')+'|`(?:[^`]|``)+`|\[[^\]]+\]|{_BARE})"""
_NAME = rf"{_PART}(?: ?\. ?{_PART})?"
_VALUE = r""" ?(?:'(?:[^']|'')*'|[^,]+)"""
_COMMENT = r"(?: ?#.*)?"
_LABELLED = re.compile(rf"({_NAME}) ?: ?(.+)")
_HIDDEN = re.compile(rf"({_NAME}){_COMMENT}")
_PAIR = re.compile(rf"({_NAME}) ?= ?({_NAME})( AND |{_COMMENT}$)", re.IGNORECASE)
_WORD = re.compile(rf"([^\s#]+){_COMMENT}")
_VERSION = re.compile(rf"([1-9][0-9]{{0,8}}){_COMMENT}")
_SQL_PIECE = re.compile(
    r"(?P<text>'[^']*')|(?P<comment>#.*)"
    r"""|[‘’‚][^‘’]*[‘’]|["“„][^"“”]*["“”]|`[^`]*`|\[[^\]\[]*\]|."""
)


@dataclass(frozen=True)
class Description:
    subject: Name
    text: str


@dataclass(frozen=True)
class Synonyms:
    subject: Name
    words: tuple[str, ...]


@dataclass(frozen=True)
class Term:
    """A metric, a filter, an exclusion or a dimension."""

    phrase: str
    sql: str
    keyword: str
    date: Name = ()
    unit: str = ""
    is_balance: bool = False


@dataclass(frozen=True)
class Values:
    subject: Name
    values: tuple[str, ...]


@dataclass(frozen=True)
class Link:
    pairs: tuple[tuple[Name, Name], ...]


@dataclass(frozen=True)
class Hiding:
    subject: Name


@dataclass(frozen=True)
class Stored:
    subject: Name
    facts: str


@dataclass(frozen=True)
class Calendar:
    keyword: str
    value: str


Entry = Description | Synonyms | Term | Values | Link | Hiding | Stored | Calendar


@dataclass(frozen=True, order=True)
class Mistake:
    line: int
    message: str


def parse_glossary(text: str) -> tuple[dict[int, Entry], list[Mistake]]:
    """Each entry by its line's number, and a mistake for each line that cannot be read."""
    entries: dict[int, Entry] = {}
    mistakes = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        first, _, rest = plain(line).partition(" ")
        if not first or first.startswith("#"):
            continue
        keyword = first.lower()
        try:
            if keyword != "format":
                entries[number] = _entry(keyword, rest, line)
            elif (version := int(_match(_VERSION, rest, keyword)[1])) > FORMAT:
                # The other lines may be right in that format, so nothing is said about them.
                newer = f"This is format {version}, and this rosesql reads up to {FORMAT}."
                return {}, [Mistake(number, f"{newer} Upgrade rosesql.")]
        except InputError as error:
            mistakes.append(Mistake(number, str(error)))
    return entries, mistakes


def plain(text: str) -> str:
    """Without what editors change unasked: kinds of quote, of space and of accent."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_STRAIGHT).split())


def written(*parts: str) -> str:
    """A name as a glossary spells it."""
    return ".".join(
        part if part.isidentifier() else '"' + part.replace('"', '""') + '"'
        for part in map(plain, parts)
    )


def is_key(column: Column, catalog: Catalog) -> bool:
    """Such a column cannot be hidden: rows are told apart or joined by it."""
    return column.name in catalog[column.table].primary_key or any(
        (key.table == column.table and column.name in key.columns)
        or (key.target == column.table and column.name in key.target_columns)
        for key in catalog.foreign_keys
    )


def _entry(keyword: str, rest: str, line: str) -> Entry:
    match keyword:
        case "describe":
            subject, text = _match(_LABELLED, rest, keyword).groups()
            return Description(_name(subject), text)
        case "synonym":
            subject, text = _match(_LABELLED, rest, keyword).groups()
            listed = re.split("[,;]", f" {text}".partition(" #")[0])
            if words := tuple(dict.fromkeys(filter(None, map(_phrase, listed)))):
                return Synonyms(_name(subject), words)
        case "metric" | "filter" | "exclude" | "dimension":
            phrase, (sql, *facts) = _phrase(rest.partition("=")[0]), _sql(line.partition("=")[2])
            if phrase and sql:
                return reduce(_with_fact, filter(None, facts), Term(phrase, sql, keyword))
        case "values":
            subject, text = _match(_LABELLED, rest, keyword).groups()
            values = map(_unquoted, map(str.strip, re.findall(_VALUE, text.partition(" #")[0])))
            return Values(_name(subject), tuple(dict.fromkeys(filter(None, values))))
        case "stored":
            subject, text = _match(_LABELLED, rest, keyword).groups()
            return Stored(_name(subject), text.partition(" #")[0])
        case "zone" | "fiscal":
            return Calendar(keyword, _match(_WORD, rest, keyword)[1])
        case "join":
            return Link(_pairs(rest))
        case "hide":
            return Hiding(_name(_match(_HIDDEN, rest, keyword)[1]))
        case _:
            close = get_close_matches(keyword[:40], _EXAMPLES, n=1)
            advice = f"Start it with {', '.join(_EXAMPLES)} or #."
            advice = f"Did you mean {close[0]}?" if close else advice
            raise InputError(f"A line cannot start with {keyword[:40]!r}. {advice}")
    raise _malformed(keyword)


def _with_fact(term: Term, fact: str) -> Term:
    first, _, rest = " ".join(fact.split()).partition(" ")
    match term.keyword, first.lower():
        case "metric", "by" if re.fullmatch(_NAME, rest):
            return replace(term, date=_name(rest))
        case "metric", "in" if rest:
            return replace(term, unit=rest)
        case "metric", "balance" if not rest:
            return replace(term, is_balance=True)
    raise InputError(
        f"{fact[:40]!r} cannot follow a semicolon. A metric takes: by TABLE.DATE; in UNIT; balance."
    )


def _pairs(text: str) -> tuple[tuple[Name, Name], ...]:
    pairs, position = [], 0
    while pair := _PAIR.match(text, position):
        pairs.append((_name(pair[1]), _name(pair[2])))
        if pair[3].upper() != " AND ":
            return tuple(pairs)
        position = pair.end()
    raise _malformed("join")


def _name(text: str) -> Name:
    return tuple(_unquoted(part) for part in re.findall(_PART, text))


def _unquoted(text: str) -> str:
    if text[:1] + text[-1:] in ('""', "''", "``", "[]"):
        return text[1:-1].replace(text[0] * 2, text[0])
    return text


def _phrase(text: str) -> str:
    phrase = _unquoted(text.strip()).strip()
    return phrase if any(map(str.isalnum, phrase)) else ""


def _sql(text: str) -> list[str]:
    """Split at semicolons. Text in straight quotes is kept, since it must match what is stored."""
    parts = [""]
    for piece in _SQL_PIECE.finditer(unicodedata.normalize("NFC", text)):
        if piece[0] == ";":
            parts.append("")
        elif piece["text"]:
            parts[-1] += piece[0]
        elif not piece["comment"]:
            parts[-1] += re.sub(r"\s", " ", piece[0].translate(_STRAIGHT))
    return [part.strip() for part in parts]


def _match(pattern: re.Pattern[str], text: str, keyword: str) -> re.Match[str]:
    if found := pattern.fullmatch(text):
        return found
    raise _malformed(keyword)


def _malformed(keyword: str) -> InputError:
    quoting = (
        ""
        if keyword in ("format", "zone", "fiscal")
        else ", with a name that holds spaces in double quotes"
    )
    return InputError(f"This line cannot be read. Write it as `{_EXAMPLES[keyword]}`{quoting}.")
