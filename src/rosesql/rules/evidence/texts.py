"""Conditions from words that name a value."""

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.mentions import Cue, Loose, Name, Text
from rosesql.linking.names import STRONG
from rosesql.rules.dependency import lacks_a_noun
from rosesql.rules.evidence.choices import Clause, Option, option
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import Block, Comparison, Field, Nested, Shown, Source, Value
from rosesql.state.tree import find

_PATTERNS = {"contains": "%{}%", "starts": "{}%", "ends": "%{}"}
_FARTHEST_UNNAMED_TABLE = 2
_BEFORE_A_VALUE = frozenset("in of for from at by is are was were".split())


def read_texts(reading: Reading) -> None:
    for text in reading.links.all(Text):
        host = _host(reading, text)
        if searched := _searched(reading, text):
            like = Value(f"%{text.text}%")
            labels = (
                reading.catalog[_owner(reading, text)].labels if searched.text == "name" else ()
            )
            columns = [*labels] if len(labels) == 1 else _texts(reading.focus.columns(searched))
            options = (option(Comparison(field(c), "like", (like,))) for c in columns)
            reading.offer(Clause.FILTER, text, options)
            reading.use(searched, *reading.links.cues("contains"))
        elif pattern := _pattern(reading, text):
            columns = _texts(reading.focus.columns(host)) or _searchable(reading, text)
            options = (option(Comparison(field(c), "like", (Value(pattern),))) for c in columns)
            reading.offer(Clause.FILTER, text, options)
            reading.use(None if host and _is_asked_for(reading, host, text) else host)
        elif text.places:
            _read_stored(reading, text, host)
        else:
            _read_unknown(reading, text, host)


def equals(target: Field, values: list[str]) -> Comparison:
    unique = tuple(map(Value, dict.fromkeys(values)))
    return Comparison(target, "=" if len(unique) == 1 else "in", unique)


def _read_stored(reading: Reading, text: Text, host: Name | None) -> None:
    places = reading.focus.places(text)
    hosted = [column for column in text.places if column in reading.focus.columns(host)]
    places = hosted or places
    is_marked = reading.links.question.is_marked(text.start)
    distance = reading.focus.distance(places[0].table)
    is_near = distance == 0 or places[0].part is Part.CATEGORY or text.length > 1 or distance == 1
    is_object = bool(_BEFORE_A_VALUE & set(_words_before(reading, text)))
    beside = (*reading.links.before(text, 1), *reading.links.after(text, 1))
    touching = [m for m in beside if text.start == m.end or text.end == m.start]
    is_full_name = any(isinstance(m, Text) and _same_rows(m, places[0]) for m in touching)
    modifies = text.exact and any(m.start == text.end and reading.focus.table(m) for m in touching)
    is_plain = bool(hosted) or is_marked or is_full_name or modifies or reading.varies
    required = (
        is_plain
        or (text.certain and (is_near or not reading.links.after(text)))
        or (is_object and distance <= 3)
    )
    if not required and distance > _FARTHEST_UNNAMED_TABLE:
        return
    is_shown = host is not None and _is_asked_for(reading, host, text)
    options = [_match(text, column) for column in places]
    keys = reading.focus.columns(host)
    if not keys and reading.links.word_before(text) in ("under", "below", "beneath"):
        keys = reading.columns(Part.KEY)
        reading.use(reading.links.cue_before(text, "below"))
    options = options if is_shown else [_through_own_key(reading, keys, o) for o in options]
    is_typo = not text.exact and not any(
        text.text.lower() in value.lower() for value in text.places[places[0]]
    )
    reading.offer(Clause.FILTER, text, options, required, assumed=is_typo)
    key_targets = {
        k.target for c in reading.focus.columns(host) if (k := reading.catalog.key_from(c))
    }
    if (hosted or places[0].table in key_targets) and not is_shown:
        reading.use(host)
    for near in (*reading.links.before(text, 1), *reading.links.after(text, 1)):
        first, second = sorted((near, text), key=lambda mention: mention.start)
        is_close = len(reading.links.words_between(first, second)) <= (first is near)
        if is_close and reading.focus.table(near) == places[0].table != reading.subject:
            reading.use(near)


def _same_rows(other: Text, column: Column) -> bool:
    labels = {place for place in other.places if place.part is Part.LABEL} - {column}
    return column.part is Part.LABEL and any(label.table == column.table for label in labels)


def _words_before(reading: Reading, text: Text) -> list[str]:
    nearest = reading.links.question.folded(text.start - 2, text.start).split()
    return nearest if nearest[-1:] == ["the"] else nearest[-1:]


def _match(text: Text, column: Column) -> Option:
    values = text.places[column]
    if not text.exact and len({value.lower() for value in values}) > 1:
        return option(Comparison(field(column), "like", (Value(f"%{text.text}%"),)))
    return option(equals(field(column), values), written=equals(field(column), values[:1]))


def _through_own_key(reading: Reading, keys: list[Column], match: Option) -> Option:
    """In "whose manager is Ada", Ada is another row of the same table."""
    [condition] = match.meant
    [tested] = find(Field, condition)
    assert isinstance(condition, Comparison)
    for column in keys:
        key = reading.catalog.key_from(column)
        if key and key.table == key.target == tested.source:
            shown = (Shown(Field(key.target, key.target_columns[0])),)
            rows = Nested(Block(shown, (Source(key.target, key.target),), (condition,)))
            return Option(match.written, (Comparison(field(column), "in", (rows,)),))
    return match


def _read_unknown(reading: Reading, text: Text, host: Name | None) -> None:
    """A name that is not stored still filters, so that the answer is honestly empty."""
    is_shown = host is not None and reading.links.word_before(host) in ("what", "which")
    hosts = [] if is_shown else _texts(reading.focus.columns(host))
    columns = hosts or _searchable(reading, text)
    options = [option(equals(field(column), [text.text])) for column in columns]
    following = next(iter(reading.links.after(text)), None)
    describes = following is not None and following.start == text.end and not hosts
    if not describes:
        reading.offer(Clause.FILTER, text, options, assumed=not hosts)
        reading.use(host if hosts and host and not _is_asked_for(reading, host, text) else None)


def _host(reading: Reading, text: Text) -> Name | None:
    """The column mention that the value belongs to: "city is Paris", "the Paris city"."""
    links = reading.links
    after = [m for m in links.after(text, 2) if isinstance(m, Name) and reading.focus.columns(m)]
    for name in after[:1]:
        between = links.words_between(text, name)
        beside = not between or (between[0] in ("as", "in") and len(between) <= 2)
        targets = {key.target for c in name.columns if (key := reading.catalog.key_from(c))}
        does_it = not between and name.score < STRONG  # "Who did Hugo refer?"
        is_role = (does_it or between[:1] == ["as"]) and any(
            place.table in targets for place in text.places
        )
        holds = is_role or (beside and any(column in text.places for column in name.columns))
        if holds or (between[:1] in (["in"], ["as"]) and len(between) <= 2 and not text.exact):
            return name
    for earlier in links.before(text, 4):
        if isinstance(earlier, Name):
            is_cut_off = earlier.end == text.start and not links.touch(earlier, text)
            is_cut_off = is_cut_off and set(text.places).isdisjoint(earlier.columns)
            return earlier if reading.focus.columns(earlier) and not is_cut_off else None
        if not isinstance(earlier, Cue | Loose | Text):
            break
    return None


def _is_asked_for(reading: Reading, host: Name, text: Text) -> bool:
    """ "The country of Oslo" asks for a country; "in the city of Oslo" does not ask for a city."""
    is_first = reading.links.all(Name)[0] is host
    between = reading.links.words_between(host, text)
    links = reading.links
    asks_for_more = links.cues("count") or sum(map(links.is_requested, links.all(Name))) > 1
    describes = {"that", "which", "have", "has"} & set(between) or links.question.folded(
        0
    ) == "which"
    if reading.base and any(lacks_a_noun(cue, links) for cue in links.cues("which")):
        return False
    if is_first and links.is_requested(host) and describes and not asks_for_more:
        return True
    introduced = reading.links.question.folded(host.start - 2, host.start).split()
    return is_first and bool({"of", "for"} & set(between)) and not {"in", "with"} & set(introduced)


def _owner(reading: Reading, text: Text) -> str:
    return next(filter(None, map(reading.focus.table, reading.links.before(text))), reading.subject)


def _searched(reading: Reading, text: Text) -> Name | None:
    """The column in "with Oak in their address"."""
    links = reading.links
    name = links.next_of(Name, text, "possessive", "pointer", "contains")
    between = (
        [word for word in links.words_between(text, name) if word != "somewhere"] if name else []
    )
    is_inside = between[:1] == ["in"] and between[1:] in (["the"], ["their"], ["its"])
    columns = _texts(reading.focus.columns(name))
    is_free_text = any(column.part in (Part.LABEL, Part.DETAIL) for column in columns)
    is_whole = bool(name and links.after(name) and links.question.folded(name.end) == "of")
    return name if is_inside and is_free_text and not is_whole and "%" not in text.text else None


def _pattern(reading: Reading, text: Text) -> str | None:
    cues = [m for m in reading.links.before(text, 3) if isinstance(m, Cue) and m.means(*_PATTERNS)]
    if "%" in text.text:
        return text.text
    if not cues:
        return None
    meaning = next(m for m in ("starts", "ends", "contains") if any(c.means(m) for c in cues))
    names_a_row = text.exact and any(c.part is Part.LABEL for c in text.places)
    if meaning == "contains" and names_a_row and not reading.focus.columns(_host(reading, text)):
        return None  # "Playlists that contain Yesterday" is about a row, not about letters.
    reading.use(*cues)
    return _PATTERNS[meaning].format(text.text)


def _searchable(reading: Reading, text: Text) -> list[Column]:
    """Where an unplaced value may be looked for: beside earlier values, or in labels and text."""
    earlier = (
        [f.left for f in reading.base.filters if isinstance(f, Comparison)] if reading.base else []
    )
    filtered = _texts([column for left in earlier if (column := reading.column_of(left))])
    if reading.varies and filtered:
        return filtered
    columns = reading.columns(Part.LABEL) + reading.columns(Part.CATEGORY, Part.DETAIL)
    return [column for column in columns if column in text.places] or _texts(columns)


def _texts(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.holds is not Holds.NUMBER]
