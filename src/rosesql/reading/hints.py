"""What linking found, in short SQL: stored values, dates, and words with a settled meaning."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from rosesql.catalog.names import words
from rosesql.catalog.schema import Column, Part
from rosesql.errors import StateError
from rosesql.linking.lexicon import CUES
from rosesql.linking.mentions import Inclusion, Name, Period, Term, Text
from rosesql.linking.period_words import write_period
from rosesql.linking.words import stem
from rosesql.short_sql.printer import print_part
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.columns import field
from rosesql.state.query import Comparison, Expression, Grain, Value
from rosesql.turns.context import Context

_MOST_HINTS = 6
_CLEAR_NAME = 0.62
_MOST_PLACES = 2
_LONGEST_HINT = 160


def hints(context: Context, vocabulary: Vocabulary) -> list[str]:
    every = [
        *_terms(context, vocabulary),
        *_values(context, vocabulary),
        *_periods(context),
        *_names(context, vocabulary),
    ]
    return [hint for hint in dict.fromkeys(every) if len(hint) <= _LONGEST_HINT][:_MOST_HINTS]


def _values(context: Context, vocabulary: Vocabulary) -> Iterator[str]:
    def distance(column: Column) -> int:
        focus = vocabulary.focus
        return focus.index(column.table) if column.table in focus else len(focus)

    # The agent of "by agent" is no value, though some column may hold that word.
    links = context.links
    groups = [text for cue in links.cues("by", "each") for text in links.after(cue, 1)]
    for text in links.all(Text):
        is_a_plain_word = text.noun in get_args(Grain) or text.text in CUES
        if is_a_plain_word or (text in groups and text.text.islower()):
            continue
        # "Dr Osei" may be stored as 'OSEI, KOFI'.
        stored = text.places or context.knowledge.values.containing(text.text.rpartition(" ")[2])
        places = sorted(stored, key=distance)[:_MOST_PLACES]
        one = [c for c in places if (text.exact and text.places) or len(stored[c]) == 1]
        said = [
            print_part(Comparison(field(c), "=", (Value(stored[c][0]),)), vocabulary) for c in one
        ]
        # Joined by "or", a small model would write both.
        yield from said[:1] if len(said) < 2 else [f"{said[0]} (else {said[1]})"]


def _names(context: Context, vocabulary: Vocabulary) -> Iterator[str]:
    """Only for a slip or an abbreviation. The model knows synonyms better than a list does."""
    for name in context.links.all(Name):
        best = [column for column, score in name.columns.items() if score == name.score]
        if name.score < _CLEAR_NAME or name.tables or len(best) != 1 or best[0].part is Part.KEY:
            continue
        said, stored = (set(map(stem, words(text))) for text in (name.text, best[0].name))
        if said.isdisjoint(stored) and {word[0] for word in said} & {word[0] for word in stored}:
            yield f'"{name.text}" is {print_part(field(best[0]), vocabulary)}'


def _periods(context: Context) -> Iterator[str]:
    for period in context.links.all(Period):
        if period.year_is_guessed:
            yield f"{period.text} is '{write_period(period.first, period.after)}'"


def _terms(context: Context, vocabulary: Vocabulary) -> Iterator[str]:
    said = {mention.noun for mention in context.links.mentions}
    meanings = [(term.text, term.expression) for term in context.links.all(Term)]
    chosen = dict(reversed(context.preferences.meanings)).items()
    meanings += [(w, m) for w, m in chosen if w in said and isinstance(m, Expression)]
    for phrase, meaning in meanings:
        with suppress(StateError):
            yield f'for "{phrase}" write {print_part(meaning, vocabulary)}'
    for term in context.links.all(Term):
        for part in context.knowledge.glossary.dated.get(term.phrase, ()):
            yield f"{part.phrase} is dated by {print_part(part.date, vocabulary)}"
    yield from (f'"{each.text}" needs no condition' for each in context.links.all(Inclusion))
