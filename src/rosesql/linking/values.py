"""Links words to stored values."""

from collections.abc import Iterator
from itertools import groupby

from rosesql.catalog.names import singular
from rosesql.catalog.schema import Part
from rosesql.indexing.values import Places, ValueIndex
from rosesql.linking.lexicon import CODES, CUES, FILLER, GRAMMAR_WORDS
from rosesql.linking.mentions import Text
from rosesql.linking.words import Question, stem

_LONGEST_VALUE = 12
_SHORTEST_TYPO = 5
# Among more values than this, some value resembles any ordinary word.
_FEW_VALUES = 500
_MOST_CODES = 4
_PREPOSITIONS = frozenset("and about of for at in from with".split())
_HAVING = frozenset("have has with".split())
_IN_THEIR = ("in their", "in its")
_AT_AN_END = ("start with", "starts with", "begin with", "begins with", "end with", "ends with")
_BEFORE_A_VALUE = frozenset(
    "named called word letter string substring containing contain contains".split()
)
# Canadian, Japanese, Swedish: what to take off, and what to try in its place.
_ADJECTIVE_ENDINGS = {
    "n": ("", "o"),
    "an": ("", "e", "o"),
    "ian": ("", "a", "y"),
    "ese": ("", "a"),
    "ish": ("", "en", "ey", "and"),
}


def find_quoted(question: Question, index: ValueIndex) -> Iterator[Text]:
    for start, end, text in question.quotations():
        yield _look_up(start, end, text, index, certain=True)
    said = question.folded
    for at, word in enumerate(question.words) if not list(question.quotations()) else ():
        # These words set a text apart as well as quotes would.
        is_inside = said(at - 1) in _HAVING and said(at + 1, at + 3) in _IN_THEIR
        is_a_letter = (
            len(word.text) == 1
            and word.text.isalpha()
            and (said(at - 1) == "letter" or said(at - 2, at) in _AT_AN_END)
        )
        if (is_inside and word.folded not in FILLER and not word.text.isdigit()) or (
            is_a_letter and (word.text.isupper() or said(at - 1) == "letter")
        ):
            yield _look_up(at, at + 1, word.text, index, certain=True)


def is_a_full_name(quoted: Text, stored: list[Text]) -> bool:
    """A given name and a family name, which are stored apart."""
    inside = [text for text in stored if quoted.start <= text.start and text.end <= quoted.end]
    labels = [text for text in inside if any(c.part is Part.LABEL for c in text.places)]
    at_an_end = any(text.end == quoted.end or text.start == quoted.start for text in labels)
    return at_an_end and not quoted.places and quoted.length <= 3


def find_stored(question: Question, index: ValueIndex, literal: bool) -> Iterator[Text]:
    for start, end in question.spans(_LONGEST_VALUE):
        text, phrase = question.written(start, end), question.folded(start, end)
        capitalised = any(question.is_capitalised(i) for i in range(start, end))
        plain = all(w.folded in FILLER or w.folded in CUES for w in question.words[start:end])
        places = index.exactly(_with_sign(question, end, text))
        if (plain and not (end > start + 1 and phrase in CODES)) or phrase.replace(
            " ", ""
        ).isdigit():
            named = plain and question.is_capitalised(start)
            written = {c: v for c, v in places.items() if text in v and (named or not plain)}
            places = written if named or end > start + 1 else {}
            if (
                not places
                and question.folded(start - 1) in ("the", "all")
                and phrase in GRAMMAR_WORDS
            ):
                places = _of_categories(index.exactly(text)) if len(phrase) > 3 else {}
            if not places and named and text.isupper() and phrase in CODES:
                places = _other_forms(phrase, index)
        elif not places and not literal:
            places = _other_forms(phrase, index)
        if places:
            starts_a_phrase = question.folded(start) == "the" and not capitalised
            if starts_a_phrase and end - start == 2:
                continue
            category = any(c.part in (Part.CATEGORY, Part.LABEL) for c in _of_few(places, index))
            certain = capitalised or category or end > start + 1 or phrase in CODES
            yield Text(start, end, text, places, certain)


def find_inexact(question: Question, index: ValueIndex, free: list[int]) -> Iterator[Text]:
    """Among the words left over: typos, parts of a value, and names that are not stored."""
    runs = groupby(enumerate(free), key=lambda at: (at[1] - at[0], question.is_capitalised(at[1])))
    for (_, capitalised), members in runs:
        run = [position for _, position in members]
        whole = _look_up(run[0], run[-1] + 1, question.written(run[0], run[-1] + 1), index, True)
        if capitalised or (len(run) > 1 and whole.places):
            yield whole
            continue
        for position in run:
            word = question.words[position].text
            if any(map(str.isdigit, word)) or question.folded(position - 1) in _BEFORE_A_VALUE:
                yield _look_up(position, position + 1, word, index, certain=True)
            elif len(word) >= _SHORTEST_TYPO and (places := _of_few(index.nearly(word), index)):
                yield Text(position, position + 1, word, places, certain=True, exact=False)
            elif places := _parts_of_values(question, position, index):
                yield Text(position, position + 1, word, places, certain=False, exact=False)


def _look_up(start: int, end: int, text: str, index: ValueIndex, certain: bool) -> Text:
    if places := index.exactly(text):
        return Text(start, end, text, places, certain)
    places = index.containing(text) or (index.nearly(text) if len(text) >= _SHORTEST_TYPO else {})
    return Text(start, end, text, places, certain, exact=False)


def _with_sign(question: Question, end: int, text: str) -> str:
    """A grade or a blood type may end in a minus."""
    after = question.words[end - 1].offset + len(question.words[end - 1].text)
    return f"{text}-" if question.text[after : after + 2].rstrip(" ?.,") == "-" else text


def _of_categories(places: Places) -> Places:
    return {column: values for column, values in places.items() if column.part is Part.CATEGORY}


def _parts_of_values(question: Question, position: int, index: ValueIndex) -> Places:
    """Part of a name counts only where a value would stand: "and gatwick?"."""
    found = index.containing(question.words[position].text)
    labels = {c: values for c, values in _of_few(found, index).items() if c.part is Part.LABEL}
    return _of_categories(found) or (
        labels if question.folded(position - 1) in _PREPOSITIONS else {}
    )


def _of_few(places: Places, index: ValueIndex) -> Places:
    return {c: values for c, values in places.items() if len(index.of(c)) <= _FEW_VALUES}


def _other_forms(phrase: str, index: ValueIndex) -> Places:
    """Plurals, codes and adjectives, which only categories and labels are called by."""
    forms = [singular(phrase), f"{phrase}s"]
    for ending, replacements in _ADJECTIVE_ENDINGS.items():
        if phrase.endswith(ending) and len(phrase) >= len(ending) + 4:
            forms += [phrase.removesuffix(ending) + new for new in replacements]
    found = _of_few(index.exactly(stem(phrase)), index) if stem(phrase) not in forms else {}
    for form in (*forms, *sorted(CODES.get(phrase, ()))):
        for column, values in index.exactly(form).items():
            is_code = len(form) == 1
            most = _MOST_CODES if is_code else _FEW_VALUES
            if column.part is not Part.KEY and len(index.of(column)) <= most:
                found[column] = found.get(column, []) + values
    return found
