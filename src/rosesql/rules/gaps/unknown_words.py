"""Words that link to nothing, and stand where something is needed."""

from collections.abc import Iterator

from rosesql.catalog.parts import own_words
from rosesql.linking.lexicon import ANYONE, HEADS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Name, Number, Period, Text
from rosesql.linking.names import STRONG
from rosesql.linking.request import BEFORE_A_NOUN
from rosesql.rules.analysis.phrases import OPERATIONS
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.bounds import YEARS
from rosesql.rules.evidence.choices import Clause
from rosesql.rules.evidence.keys import RANKING
from rosesql.rules.evidence.lapses import lapse_in
from rosesql.rules.evidence.quantities import COMPARING
from rosesql.rules.gaps.gap import Gap, spanning

_TAKE_A_NOUN = (
    "count", "sum", "average", "high", "low", "superlative", "each", "by", "which", "distinct",
    "sort", "not", "common", "again",
)  # fmt: skip
_BEFORE_A_NOUN = BEFORE_A_NOUN | {"whose", "with", "a", "an", "have", "has", "in"}
_AFTER_A_VERB = frozenset("on in at with for from to by the a".split())
_FORMS_OF_BE = frozenset("is are was were".split())
_VERBS_OF_A_SUBJECT = _FORMS_OF_BE | {"has", "have", "had"}
_ORDERS = frozenset("me list show find".split())
_BEFORE_THE_WHOLE = ("in the", "does the")
_SHORTEST = 3


def is_idle(evidence: Evidence) -> bool:
    """Whether no word would change the last answer."""
    links = evidence.links
    acts = any(choice.required for choice in evidence.choices) or evidence.limit or links.all(Name)
    edits = links.cues("remove", "distinct", "both", "union", "back", "everything")
    edits += [cue for cue in links.cues("by", "each") if cue.start == 0]
    return not (
        acts
        or edits
        or (evidence.analysis and links.cues(*OPERATIONS))
        or evidence.dependency.is_edited
    ) and bool(links.all(Loose))


def unknown_words(evidence: Evidence) -> Iterator[Gap]:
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
                yield spanning(links, first, last if head.noun == "name" else head)
        elif isinstance(head, Name | Text):
            if is_noun and isinstance(head, Name) and first.noun not in ANYONE:
                yield spanning(links, first, last)
        elif links.question.folded(
            first.start - 2, first.start
        ) in _BEFORE_THE_WHOLE and not is_idle(evidence):
            yield spanning(
                links, first, last, essential=False
            )  # It narrows nothing: "in the world".
        elif owner and not owner.tables and first is last and first.noun in HEADS:
            continue
        elif is_noun and (_is_a_quality(first, links) or _is_just_someone(first, links)):
            yield spanning(links, first, last, essential=False)
        elif (
            _is_compared(last, evidence)
            or (is_noun and not first.noun.endswith("ed"))
            or is_idle(evidence)
        ):
            yield spanning(links, first, last)
        elif owner and _ends_a_request(last, links) and last.noun not in ANYONE:
            yield spanning(links, first if owner.tables else owner, last)
        elif links.word_before(first) in _FORMS_OF_BE and not (last.is_verb or links.after(last)):
            yield spanning(links, first, last)
        elif is_noun or any(isinstance(m, Number) for m in links.before(first, 1)):
            yield spanning(links, first, last, essential=False)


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
            or (loose not in evidence.unused and (evidence.analysis or lapse_in(links)))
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
    ranks = links.next_of(Cue, loose) in links.cues(*RANKING) and after not in _VERBS_OF_A_SUBJECT
    is_verb = is_verb or (before == "which" and ranks)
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
    is_ordered = before in _ORDERS and loose.is_plural
    return before in _BEFORE_A_NOUN or follows_a_cue or listed or opens or is_ordered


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
    return any(number in guesses and number.value < YEARS.start for number in numbers)


def _ends_a_request(loose: Loose, links: Links) -> bool:
    ends = links.question.folded(loose.end) in ("", "of", "and", "for")
    return ends and links.is_requested(loose) and not loose.is_verb
