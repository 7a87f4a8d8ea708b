"""Words that the question cannot do without, and that the database has nothing for."""

from collections.abc import Iterator
from dataclasses import dataclass

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Column
from rosesql.reasoning.evidence import Evidence
from rosesql.reasoning.evidence.choices import Clause
from rosesql.reasoning.lexicon import HEADS
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.reasoning.linking.names import STRONG
from rosesql.reasoning.linking.request import BEFORE_A_NOUN

_TAKE_A_NOUN = (
    "count", "sum", "average", "high", "low", "superlative", "each", "by", "which", "distinct",
    "sort", "not", "common", "again",
)  # fmt: skip
_COMPARING = ("above", "below", "at_least", "at_most", "between", "comparative")
_BEFORE_A_NOUN = BEFORE_A_NOUN | {"whose", "with", "a", "an", "have", "has"}
_SHORTEST = 3
_SOUNDS_ALIKE = 0.62


@dataclass(frozen=True)
class Gap:
    start: int
    end: int
    text: str
    essential: bool = True
    """Otherwise the question is answered without these words, and the reply says so."""
    may_be_synonym: bool = True


def find_gaps(evidence: Evidence) -> list[Gap]:
    found = [*_unknown_nouns(evidence), *_misfits(evidence), *_unmet_cues(evidence)]
    return sorted({gap.start: gap for gap in reversed(found)}.values(), key=lambda gap: gap.start)


def _gap(links: Links, first: Mention, last: Mention, **kind: bool) -> Gap:
    return Gap(first.start, last.end, links.question.written(first.start, last.end), **kind)


def _unknown_nouns(evidence: Evidence) -> Iterator[Gap]:
    links = evidence.links
    for run in _runs(evidence):
        first, last = run[0], run[-1]
        head = next((m for m in links.after(last, 1) if m.start == last.end), None)
        owner = next((m for m in links.before(first, 1) if m.end == first.start), None)
        is_noun = _stands_where_a_noun_does(first, links)
        if isinstance(head, Name) and not head.tables:
            # In "retirement date", a column that only fits "date" is no match.
            is_vague = head.length == 1 and (head.score < STRONG or head.noun in HEADS)
            if is_vague and (is_noun or (isinstance(owner, Name) and not owner.is_plural)):
                yield _gap(links, first, head)
        elif isinstance(head, Name):
            if is_noun and not last.is_verb:
                yield _gap(links, first, last)
        elif _is_compared(last, evidence) or (is_noun and _is_wanted(first, links)):
            yield _gap(links, first, last)
        elif isinstance(owner, Name) and not owner.is_plural and _ends_a_request(last, links):
            yield _gap(links, first if owner.tables else owner, last)
        elif is_noun or isinstance(owner, Number):
            yield _gap(links, first, last, essential=False)


def _runs(evidence: Evidence) -> list[list[Loose]]:
    """Unlinked words in a row. Those in a sentence that is only a remark are left out."""
    links, runs = evidence.links, list[list[Loose]]()
    words = links.question.words
    asking = {words[m.start].sentence for m in links.mentions if isinstance(m, Name | Text)}
    asking |= {words[-1].sentence} if not asking or links.question.text.endswith("?") else set()
    filtering = [choice.mention for choice in evidence.of(Clause.FILTER)]
    for loose in links.all(Loose):
        if words[loose.start].sentence not in asking or loose in filtering:
            continue
        if runs and runs[-1][-1].end == loose.start and not words[loose.start].gap.strip(" -"):
            runs[-1].append(loose)
        else:
            runs.append([loose])
    return [run for run in runs if len(run[-1].text) >= _SHORTEST]


def _follows_a_cue(loose: Loose, links: Links) -> bool:
    cue = links.cue_before(loose, *_TAKE_A_NOUN)
    is_negated_verb = cue is not None and cue.text.lower() in ("not", "t", "never")
    near = cue is not None and set(links.words_between(cue, loose)) <= {"the", "of"}
    return near and not is_negated_verb


def _stands_where_a_noun_does(loose: Loose, links: Links) -> bool:
    if loose.text.lower().endswith("ly"):
        return False
    listed = "," in links.question.words[loose.start].gap and bool(links.before(loose))
    opens = not loose.start and links.question.folded(loose.end) in ("of", "and", "for", "per")
    return (
        links.word_before(loose) in _BEFORE_A_NOUN
        or _follows_a_cue(loose, links)
        or listed
        or opens
    )


def _is_wanted(loose: Loose, links: Links) -> bool:
    is_participle = loose.text.lower().endswith("ed") and loose.is_verb
    hosts_a_value = any(isinstance(m, Text) and not m.places for m in links.after(loose, 1))
    return not is_participle and (
        links.is_requested(loose) or _follows_a_cue(loose, links) or hosts_a_value
    )


def _is_compared(loose: Loose, evidence: Evidence) -> bool:
    """ "Weighing over 50", where nothing else says what the 50 is compared with."""
    following = evidence.links.after(loose, 2)
    if following and isinstance(following[0], Cue) and following[0].means(*_COMPARING):
        following = following[1:]
    elif following and not isinstance(following[0], Number):
        return False
    guesses = [c.mention for c in evidence.of(Clause.FILTER) if c.assumed] + [*evidence.unused]
    return any(isinstance(m, Number) and m in guesses and m.value < 1500 for m in following[:1])


def _ends_a_request(loose: Loose, links: Links) -> bool:
    ends = links.question.folded(loose.end) in ("", "of", "and", "for")
    return ends and links.is_requested(loose) and not loose.is_verb


def _misfits(evidence: Evidence) -> Iterator[Gap]:
    """Columns that only sound alike, or that belong to something else than what was said."""
    links, focus = evidence.links, evidence.focus
    for choice in evidence.choices:
        name = choice.mention
        if not isinstance(name, Name) or name.guessed or not (columns := focus.columns(name)):
            continue
        owner = focus.owner(name)
        table = focus.table(owner)
        ordinal = links.cue_before(name, "first", "last")
        if choice.required and name.score < _SOUNDS_ALIKE:
            yield _gap(links, name, name)
        elif (
            owner and table and name.noun == "name" and not _names_rows(columns[0], table, evidence)
        ):
            yield _gap(links, *sorted((owner, name), key=lambda m: m.start), may_be_synonym=False)
        elif ordinal and ordinal.end == name.start and name.noun == "name":
            if ordinal.noun not in columns[0].name.lower():
                yield _gap(links, ordinal, name)


def _names_rows(column: Column, table: str, evidence: Evidence) -> bool:
    """Whether a column holds the names of a table's rows, if need be through a parent row."""
    own = set(own_words(column))
    is_a_name = not own or any(word.endswith(("name", "title", "detail")) for word in own)
    if column.table == table:
        return is_a_name
    steps = evidence.knowledge.graph.path([table], column.table) or []
    is_person = not {"person"}.isdisjoint(map(singular, words(column.table)))
    is_same_row = len(steps) == 1 and not evidence.knowledge.graph.reaches_many(column.table, table)
    return is_a_name and (is_person or is_same_row)


def _unmet_cues(evidence: Evidence) -> Iterator[Gap]:
    """ "How old" with no age, "when" with no date, "revenue" with no money."""
    links = evidence.links
    guessed = [choice.mention for choice in evidence.of(Clause.ORDER) if choice.assumed]
    for mention in links.mentions:
        unused = mention in evidence.unused
        if isinstance(mention, Cue):
            specific = bool(mention.scales) and not mention.scales[-1].part
            asks = links.word_before(mention) == "how" and mention.means("adjective")
            leads = not links.before(mention) and not evidence.of(Clause.SHOW)
            if (specific and (mention in guessed or unused)) or (unused and asks):
                yield _gap(links, mention, mention)
            elif unused and (mention.means("money") or (leads and mention.means("when", "where"))):
                yield _gap(links, mention, mention, may_be_synonym=mention.means("money"))
        elif unused and isinstance(mention, Period):
            yield _gap(links, mention, mention, may_be_synonym=False)
