"""A tie with no row named: "the most followers", "who follows nobody"."""

from dataclasses import replace

from rosesql.catalog.names import singular, spoken
from rosesql.catalog.schema import Catalog
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Number, Partners
from rosesql.rules.paths.phrases import doer_at, is_anybody, step
from rosesql.rules.paths.routes import route
from rosesql.rules.paths.ties import Tie
from rosesql.state.query import Block, Comparison, Field, Nested, Operator, Shown, Source

_BOUNDS = ("above", "below", "at_least", "at_most")
_EXTREMES = ("most", "fewest", "least")
_NOBODY = ("nobody", "no one", "noone", "none")
_SOMEBODY = ("anyone", "anybody", "someone", "somebody")


def counted(links: Links, index: int, tie: Tie, catalog: Catalog) -> Links | None:
    """With a word as the name of the pairs, joined at the end that they are counted for."""

    def partners(at: int, own: str) -> Partners:
        key = {column: 1.0 for column in catalog[tie.edges].columns if column.name == own}
        return Partners(at, at + 1, spoken(tie.edges), {tie.edges: 1.0}, key, rows=tie.rows)

    said = links.question.folded(index)
    if not _is_about_rows(links, index, tie):
        return None
    if _ends_an_amount(links, step(links, index, -1), tie):
        is_plural = singular(said) != said or links.question.folded(index - 1) in ("1", "one")
        end = tie.end_doing(said) if said.endswith("ed") else is_plural and tie.end_called(said)
        return links.with_mentions([partners(index, tie.across(end))]) if end else None
    if not (own := _subject_end(links, index, tie)):
        return None
    # By way of a mention of its own, so that "person follow" leaves "person" behind.
    without_verb = links.with_mentions([Loose(index, index + 1, said)]).without((index, index + 1))
    for amount in [m for m in links.mentions if m.start > index and m.text != "by"][:3]:
        if _ends_an_amount(links, amount.end - 1, tie) and is_anybody(links, amount.end, tie):
            return without_verb.with_mentions([partners(amount.end, own)])
        if amount.noun in _EXTREMES and amount.end == len(links.question.words):
            # "Followed the most" is read as "the most followed".
            moved = replace(amount, start=index, end=index + 1)
            return links.with_mentions([moved, partners(amount.end - 1, own)])
    for count, each in zip(links.cues("count"), links.cues("each"), strict=False):
        if is_anybody(links, count.end, tie) and is_anybody(links, each.end, tie):
            end = own if each.start < index else tie.across(own)
            return without_verb.with_mentions([partners(count.end, end)])
    return None


def with_or_without(links: Links, index: int, tie: Tie) -> Links | None:
    """ "Has no followers", "follows nobody", "is followed by anyone"."""
    question, said, end = links.question, links.question.folded(index), index + 1
    before = question.folded(index - 1)
    is_had = before in ("no", "any", "without") or (
        before in ("has", "have", "with") and singular(said) != said
    )
    if is_had and (wanted := tie.end_called(said)) and _is_about_rows(links, index, tie):
        own = tie.across(wanted)
    elif subject := _subject_end(links, index, tie):
        own, end = subject, end + (question.folded(end) in ("by", "to", "on"))
        if question.folded(end, len(question.words)) not in (*_NOBODY, *_SOMEBODY):
            return None
        end = len(question.words)
    else:
        return None
    denials = [cue for cue in links.cues("not") if index - 2 <= cue.end <= index]
    is_denied = bool(denials) or question.folded(index + 1, end).endswith(_NOBODY)
    operator: Operator = "not in" if is_denied else "in"
    partners = Nested(Block((Shown(Field(tie.edges, own)),), (Source(tie.edges, tie.edges),)))
    condition = Comparison(Field(tie.rows, tie.key), operator, (partners,))
    span = denials[0].start if denials else index, end
    return links.with_mentions([route(links, span, [(tie, condition)])])


def _is_about_rows(links: Links, index: int, tie: Tie) -> bool:
    others = (at for at in range(len(links.question.words)) if at != index)
    return bool(links.cues("who")) or any(is_anybody(links, at, tie) for at in others)


def _ends_an_amount(links: Links, index: int, tie: Tie) -> bool:
    """As "the most", "at least 3" and "the highest number of" do, but not "the top 3"."""
    for mention in links.within(index - (links.question.folded(index) == "of"), index + 1):
        if isinstance(mention, Number):
            is_exact = links.word_before(mention) in ("exactly", "has", "have", "with")
            return is_exact or links.cue_before(mention, *_BOUNDS) is not None
        if isinstance(mention, Cue) and mention.means("count"):
            is_for_each = any(is_anybody(links, cue.end, tie) for cue in links.cues("each"))
            return is_for_each or links.cue_before(mention, "high", "low", "by") is not None
    return links.question.folded(index) in (*_EXTREMES, "by")


def _subject_end(links: Links, index: int, tie: Tie) -> str | None:
    """The end at which the subject of a verb stands."""
    if not (doer := doer_at(links, index, tie)):
        return None
    earlier = links.question.folded(index - 3, index).split()
    is_being = not {"is", "are", "was", "were", "been", "isn", "aren"}.isdisjoint(earlier)
    is_done = is_being and links.question.folded(index).endswith("ed")
    return tie.across(doer) if is_done or links.question.folded(index + 1) == "by" else doer
