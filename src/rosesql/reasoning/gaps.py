"""Words that the question cannot do without, and that the database has nothing for."""

from collections.abc import Iterator
from dataclasses import dataclass

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Column, Part
from rosesql.reasoning.evidence import Evidence
from rosesql.reasoning.evidence.choices import Clause
from rosesql.reasoning.evidence.keys import RANKING
from rosesql.reasoning.evidence.quantities import COMPARING
from rosesql.reasoning.lexicon import ANYONE, FILLER, HEADS
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.reasoning.linking.names import STRONG
from rosesql.reasoning.linking.request import BEFORE_A_NOUN
from rosesql.reasoning.linking.words import stem

_TAKE_A_NOUN = (
    "count", "sum", "average", "high", "low", "superlative", "each", "by", "which", "distinct",
    "sort", "not", "common", "again",
)  # fmt: skip
_NEED_A_COLUMN = ("money", "how_much", "average")
_BEFORE_A_NOUN = BEFORE_A_NOUN | {"whose", "with", "a", "an", "have", "has", "in"}
_AFTER_A_VERB = frozenset("on in at with for from to by the a".split())
_FORMS_OF_BE = frozenset("is are was were".split())
_BEFORE_THE_WHOLE = ("in the", "does the")
_NAMING = frozenset({"name", "title", "detail"})
_SHORTEST = 3
_SOUNDS_ALIKE = 0.7
_LOOSE_FIT = 0.8
_FIRST_YEAR = 1500


@dataclass(frozen=True)
class Gap:
    start: int
    end: int
    text: str
    essential: bool = True
    """Otherwise the question is answered without these words, and the reply says so."""
    may_be_synonym: bool = True


def find_gaps(evidence: Evidence) -> list[Gap]:
    found = [*_unknown_words(evidence), *_misfits(evidence), *_unmet(evidence)]
    return sorted({gap.start: gap for gap in reversed(found)}.values(), key=lambda gap: gap.start)


def is_idle(evidence: Evidence) -> bool:
    """Whether no word would change the last answer."""
    links = evidence.links
    acts = any(choice.required for choice in evidence.choices) or evidence.limit or links.all(Name)
    edits = links.cues("remove", "distinct", "both", "union", "back", "everything")
    return not (acts or edits) and bool(links.all(Loose))


def _gap(links: Links, first: Mention, last: Mention, **kind: bool) -> Gap:
    return Gap(first.start, last.end, links.question.written(first.start, last.end), **kind)


def _unknown_words(evidence: Evidence) -> Iterator[Gap]:
    links = evidence.links
    for run in _runs(evidence):
        first, last = run[0], run[-1]
        head = next((m for m in links.after(last, 1) if m.start == last.end), None)
        owner = next((m for m in links.before(first, 1) if m.end == first.start), None)
        owner = owner if isinstance(owner, Name) and not owner.is_plural else None
        is_noun = _stands_where_a_noun_does(first, links)
        if isinstance(head, Name) and not head.tables:
            # In "retirement date", a column that only fits "date" is no match.
            is_part = all(len(own_words(column)) > 1 for column in evidence.focus.columns(head))
            is_vague = head.length == 1 and (head.score < STRONG or head.noun in HEADS or is_part)
            if is_vague and (is_noun or owner or (first.start and not last.is_verb)):
                yield _gap(links, first, last if head.noun == "name" else head)
        elif isinstance(head, Name | Text):
            if is_noun and isinstance(head, Name) and first.noun not in ANYONE:
                yield _gap(links, first, last)
        elif links.question.folded(
            first.start - 2, first.start
        ) in _BEFORE_THE_WHOLE and not is_idle(evidence):
            yield _gap(links, first, last, essential=False)  # It narrows nothing: "in the world".
        elif owner and not owner.tables and first is last and first.noun in HEADS:
            continue
        elif is_noun and (_is_a_quality(first, links) or _is_just_someone(first, links)):
            yield _gap(links, first, last, essential=False)
        elif (
            _is_compared(last, evidence)
            or (is_noun and not first.noun.endswith("ed"))
            or is_idle(evidence)
        ):
            yield _gap(links, first, last)
        elif owner and _ends_a_request(last, links) and last.noun not in ANYONE:
            yield _gap(links, first if owner.tables else owner, last)
        elif links.word_before(first) in _FORMS_OF_BE and not (last.is_verb or links.after(last)):
            yield _gap(links, first, last)
        elif is_noun or any(isinstance(m, Number) for m in links.before(first, 1)):
            yield _gap(links, first, last, essential=False)


def _runs(evidence: Evidence) -> list[list[Loose]]:
    """Unlinked words in a row. Those in a sentence that is only a remark are left out."""
    links, runs = evidence.links, list[list[Loose]]()
    said = links.question.words
    asking = {said[m.start].sentence for m in links.mentions if isinstance(m, Name | Text)}
    asking |= {said[-1].sentence} if not asking or links.question.text.endswith("?") else set()
    filtering = [choice.mention for choice in evidence.of(Clause.FILTER)]
    for loose in links.all(Loose):
        if (
            said[loose.start].sentence not in asking
            or loose in filtering
            or _is_empty(loose, links)
        ):
            continue
        if runs and runs[-1][-1].end == loose.start and not said[loose.start].gap.strip(" -"):
            runs[-1].append(loose)
        else:
            runs.append([loose])
    return [run for run in runs if len(run[-1].text) >= _SHORTEST]


def _is_empty(loose: Loose, links: Links) -> bool:
    """ "The year 2013", "kinds of lenses" and "the largest number" name nothing of their own."""
    following = next(iter(links.after(loose)), None)
    introduces = isinstance(following, Number | Period) and following.start == loose.end
    of_column = isinstance(following, Name) and not following.tables
    is_a_kind = loose.noun == "kind" or (loose.noun == "type" and of_column)
    stands_alone = not any(
        isinstance(m, Loose | Name) and m.end == loose.start for m in links.before(loose, 1)
    )
    return (
        (introduces and loose.noun == "year")
        or is_a_kind
        or (loose.noun in ("number", "amount") and stands_alone)
        or (
            isinstance(following, Name)
            and of_column
            and links.words_between(loose, following) == ["in"]
        )
    )


def _stands_where_a_noun_does(loose: Loose, links: Links) -> bool:
    before, after = links.word_before(loose), links.question.folded(loose.end)
    is_verb = before in ("not", "t", "never") or (before == "which" and after in _AFTER_A_VERB)
    is_verb = is_verb or (before in ("have", "has") and loose.noun.endswith(("ed", "wn", "en")))
    is_verb = is_verb or (
        before == "each" and links.question.folded(loose.start - 2) in ("do", "does")
    )
    is_verb = is_verb or (before in ("have", "has") and after in ("a", "an", "the", "some", "any"))
    is_verb = is_verb or (before == "which" and links.next_of(Cue, loose) in links.cues(*RANKING))
    is_a_rate = before == "a" and any(isinstance(m, Number) for m in links.before(loose, 1))
    is_verb = is_verb or (
        before == "which" and any(isinstance(m, Name) for m in links.before(loose))
    )
    if is_verb or is_a_rate or loose.text.lower().endswith("ly"):
        return False
    cue = links.cue_before(loose, *_TAKE_A_NOUN)
    follows_a_cue = cue is not None and set(links.words_between(cue, loose)) <= {"the", "of"}
    listed = "," in links.question.words[loose.start].gap and links.is_requested(loose)
    listed = listed and any(isinstance(mention, Name) for mention in links.before(loose))
    opens = not loose.start and after in ("of", "and", "for", "per")
    return before in _BEFORE_A_NOUN or follows_a_cue or listed or opens


def _is_a_quality(loose: Loose, links: Links) -> bool:
    """ "The most successful" is vague, and so a reason to ask."""
    return links.word_before(loose) in ("most", "least") and not loose.is_plural


def _is_just_someone(loose: Loose, links: Links) -> bool:
    """In "the balance of each holder", the holder is only whoever the row is about."""
    asked = [m for m in links.before(loose) if isinstance(m, Name) and not m.tables]
    owns = bool(asked) and "of" in links.words_between(asked[0], loose)
    return owns and loose.noun in ANYONE


def _is_compared(loose: Loose, evidence: Evidence) -> bool:
    """ "Weighing over 50" and "over 50 floors", where nothing else says what 50 is of."""
    links = evidence.links
    following = links.after(loose, 2)
    if following and isinstance(following[0], Cue) and following[0].means(*COMPARING):
        following = following[1:]
    counted = [m for m in links.before(loose, 1) if m.end == loose.start and loose.is_plural]
    guesses = [c.mention for c in evidence.of(Clause.FILTER) if c.assumed] + [*evidence.unused]
    numbers = (m for m in (*following[:1], *counted) if isinstance(m, Number))
    return any(number in guesses and number.value < _FIRST_YEAR for number in numbers)


def _ends_a_request(loose: Loose, links: Links) -> bool:
    ends = links.question.folded(loose.end) in ("", "of", "and", "for")
    return ends and links.is_requested(loose) and not loose.is_verb


def _misfits(evidence: Evidence) -> Iterator[Gap]:
    """Columns that only sound alike, or that belong to something else than what was said."""
    links, focus = evidence.links, evidence.focus
    for name in links.all(Name):
        if name in evidence.unused or name.guessed or not (columns := focus.columns(name)):
            continue
        column, owner = columns[0], focus.owner(name)
        ordinal = links.cue_before(name, "first", "last")
        root, parts = stem(name.noun), [stem(word) for word in words(column.name)]
        is_only_inside = root not in parts and any(root in part for part in parts)
        if is_only_inside and name.columns.get(column, 1) < _SOUNDS_ALIKE and name.noun != "id":
            yield _gap(links, name, name)
        elif owner and not _belongs(name, column, owner, evidence):
            ends = sorted((owner, name), key=lambda mention: mention.start)
            yield _gap(links, *ends, may_be_synonym=False)
        elif _is_far_fetched(name, column, evidence):
            yield _gap(links, name, name)
        elif ordinal and name.noun.endswith("name") and ordinal in evidence.unused:
            yield _gap(links, ordinal, name, may_be_synonym=False)


def _is_far_fetched(name: Name, column: Column, evidence: Evidence) -> bool:
    """A loose fit is trusted only in or beside the tables that the question is about."""
    is_loose = name.columns.get(column, 1) < _LOOSE_FIT and not name.is_verb
    return is_loose and not _is_in(name, column) and evidence.focus.distance(column.table) > 1


def _is_in(name: Name, column: Column) -> bool:
    return stem(name.noun) in map(stem, words(column.name))


def _belongs(name: Name, column: Column, owner: Name, evidence: Evidence) -> bool:
    table, graph = evidence.focus.table(owner) or "", evidence.knowledge.graph
    steps = graph.path([table], column.table) or []
    only_links = all(c.part is Part.KEY for c in evidence.knowledge.catalog[table].columns)
    if only_links and len(evidence.knowledge.catalog[table].columns) > 1:
        return True
    if name.length == 1 and name.noun in _NAMING:
        own = own_words(column)
        is_a_name = not own or any(word.endswith((name.noun, "name", "title")) for word in own)
        is_a_name = is_a_name or own == ["detail"]
        is_person = "person" in map(singular, words(column.table))
        is_same_row = len(steps) < 2 and not any(map(graph.multiplies, steps))
        is_same_row = is_same_row and not graph.reaches_many(column.table, table)
        return is_a_name and (is_person or is_same_row)
    is_compound = owner.end == name.start and not name.is_verb and owner.score >= STRONG
    is_near = len(steps) < (2 if is_compound or not _is_in(name, column) else 3)
    return (
        is_near
        or all(step.upward for step in steps)
        or (not is_compound and not any(s.upward for s in steps))
    )


def _unmet(evidence: Evidence) -> Iterator[Gap]:
    """ "How old" with no age, "when" with no date, "revenue" with no money."""
    links = evidence.links
    guessed = [choice.mention for choice in evidence.of(Clause.ORDER) if choice.assumed]
    for mention in links.mentions:
        unused = mention in evidence.unused
        if isinstance(mention, Cue):
            specific = bool(mention.scales) and not mention.scales[-1].part
            asks = links.word_before(mention) == "how" and mention.means("adjective")
            shows = any(evidence.focus.columns(c.mention) for c in evidence.of(Clause.SHOW))
            is_alone = (
                not links.before(mention)
                and not shows
                and links.question.folded(mention.end) in FILLER
            )
            names_it = mention.means("superlative") and any(
                map(evidence.focus.columns, links.after(mention, 2))
            )
            if (specific and not names_it and (mention in guessed or unused)) or (unused and asks):
                yield _gap(links, mention, mention)
            elif (
                unused
                and mention.means(*_NEED_A_COLUMN)
                and not (links.all(Loose) or mention.noun in ("pay", "paid"))
            ):
                yield _gap(links, mention, mention, may_be_synonym=mention.means("money"))
            elif (
                unused and is_alone and mention.means("when", "where") and len(links.all(Name)) < 2
            ):
                yield _gap(links, mention, mention, may_be_synonym=False)
        elif unused and (isinstance(mention, Period) or _is_a_bound(mention, links)):
            yield _gap(links, mention, mention, may_be_synonym=False)


def _is_a_bound(mention: Mention, links: Links) -> bool:
    is_compared = links.cue_before(mention, *COMPARING) or links.word_before(mention) == "in"
    return isinstance(mention, Number) and bool(is_compared)
