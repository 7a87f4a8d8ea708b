"""How a question stands to an earlier turn, by its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.state.query import Block
from rosesql.state.tree import aggregates, first_block, sources_used
from rosesql.turns.history import Turn

_BEFORE_A_POINTER = frozenset(
    "of in for from to by on at with is was does did about than have has had".split()
)
_AFTER_A_MISSING_NOUN = frozenset(
    "is are was were has have had do does did one ones never".split()
    + "isn aren hasn haven don doesn didn belong come came live work per make use offer own".split()
)
_AFTER_A_BARE_EACH = frozenset(
    "one have has had made make got get own hold held use take in is from spent last".split()
)
_VERB_OR_MODIFIER = ("live", "work")
_RANKING = ("high", "low", "superlative")


class Relation(Enum):
    NEW = auto()
    """A new topic: nothing is carried."""
    FOLLOWS = auto()
    """Asks about the rows that the earlier turn chose."""
    VARIES = auto()
    """Asks the earlier question again, with something replaced."""


@dataclass(frozen=True)
class Dependency:
    relation: Relation
    turn: Turn | None = None
    """The turn with the highest gain. On a new topic it only settles ties between tables."""

    @property
    def base(self) -> Turn | None:
        return None if self.relation is Relation.NEW else self.turn

    @property
    def block(self) -> Block | None:
        return self.base.plan.block if self.base else None

    @property
    def subject(self) -> str | None:
        """The table whose rows the earlier turn showed."""
        if not (block := self.block):
            return None
        plain = [item for item in block.shown if not aggregates(item)] or [*block.shown]
        return next(iter(sources_used(plain)), block.sources[0].name)


def relate(links: Links, history: Sequence[Turn], turn: Turn | None) -> Dependency:
    """`turn` is the one that gain dependency analysis chose, if it chose one."""
    if not history:
        return Dependency(Relation.NEW)
    turn = turn or history[-1]
    return Dependency(_relation(links, turn), turn)


def _relation(links: Links, turn: Turn) -> Relation:
    names = links.all(Name)
    tables = [name for name in names if name.tables]
    refers = any(refers_back(cue, links) for cue in links.all(Cue))
    if _varies(links) or links.cues("back"):
        elsewhere = tables and names[0] is tables[0] and turn.tables.isdisjoint(tables[0].tables)
        whole_question = len(names) > 1 or links.cues("count", "which", "who")
        return Relation.NEW if elsewhere and whole_question and not refers else Relation.VARIES
    says_also = any(cue.text.lower() == "also" for cue in links.cues("also"))
    if not refers and says_also and _stands_alone(links) and not links.cues("narrow"):
        return Relation.NEW
    if refers or _edits_the_result(links) or _means_the_chosen_row(links, turn):
        return Relation.FOLLOWS
    if not tables and any(links.next_of(Number, cue) for cue in links.cues("first", "last")):
        return Relation.FOLLOWS
    if tables or _names_another_row(links):
        return Relation.NEW
    if not names:
        return Relation.FOLLOWS
    known = all(any(c.table in turn.tables for c in name.columns) for name in names)
    stands_alone = links.cues("all", "each", "distinct", *_RANKING) or _has_values(links)
    return Relation.FOLLOWS if known and not stands_alone else Relation.NEW


def _varies(links: Links) -> bool:
    if links.cues("again", "rest"):
        return True
    if any(cue.means("narrow", "sort", "also", "remove") for cue in links.all(Cue)):
        return False
    opener = links.question.folded(0) in ("and", "now", "in", "for", "per", "by", "or")
    values_only = all(isinstance(mention, Text | Period | Number) for mention in links.mentions)
    regroups = bool(links.mentions) and links.mentions[0] in links.cues("each", "by")
    summarises = links.cues("sum", "average")
    return links.is_fragment and (opener or values_only or (regroups and not summarises))


def lacks_a_noun(cue: Cue, links: Links) -> bool:
    """ "How many are red?" and "which has the most?" leave out what they are about."""
    asks = cue.means("which") or cue.text.lower() == "how many"
    leads = not any(isinstance(mention, Name | Text | Loose) for mention in links.before(cue))
    after = links.question.folded(cue.end)
    is_inverted = (
        after in ("is", "are", "was", "were") and links.question.folded(cue.end + 1) == "the"
    )
    names_it_later = is_inverted and any(name.tables for name in links.all(Name))
    # "Live" is a verb in "how many live there?", but not in "how many live shows?".
    modifies = after in _VERB_OR_MODIFIER and any(n.start == cue.end + 1 for n in links.all(Name))
    is_verb = (after in _AFTER_A_MISSING_NOUN and not modifies) or any(
        m.start == cue.end and m.is_verb and not links.next_of(Name, m) for m in links.after(cue, 1)
    )
    return asks and leads and is_verb and not names_it_later


def lacks_an_object(cue: Cue, links: Links) -> bool:
    """ "How many in each?", "which are in both?"."""
    after = links.question.folded(cue.end)
    ends = not after or links.question.words[cue.end].opens_sentence
    follows_a_verb = cue.means("each") and links.word_before(cue) in ("do", "does", "did")
    unnamed = follows_a_verb and not isinstance(next(iter(links.after(cue)), None), Name)
    if cue.means("superlative", "high", "low"):
        return (ends or after == "one") and not any(name.tables for name in links.all(Name))
    if cue.means("each"):
        is_bare = ends or "," in links.question.words[cue.end].gap or after in _AFTER_A_BARE_EACH
        return is_bare or unnamed
    return cue.means("both", "not") and ends


def refers_back(cue: Cue, links: Links) -> bool:
    if lacks_a_noun(cue, links) or lacks_an_object(cue, links) or cue.means("union"):
        return True
    if cue.means("both") and not _has_values(links) and len(links.after(cue)) < 2:
        return True
    earlier_names = [m for m in links.before(cue) if isinstance(m, Name)]
    before, after = links.word_before(cue), links.question.folded(cue.end)
    named_already = any(name.tables and name.end <= cue.start for name in links.all(Name))
    if cue.means("possessive"):
        tied = before in ("and", "with", "by", "in", "than") or bool(links.cues("each"))
        return not ((earlier_names and tied) or (named_already and not earlier_names))
    if cue.means("pronoun"):
        tied = before in ("by", "sort", "order", "group", "list") or bool(links.cues("each"))
        tied = tied or (before == "in" and _has_values(links))
        return cue.text.lower() != "same" and not (named_already and tied)
    if not cue.means("pointer") or after in ("table", "database", "data"):
        return False
    if cue.text.lower() in ("corresponding", "respective"):
        return not earlier_names or links.question.folded(cue.start - 2) == "of"
    if cue.text.lower() == "such":
        return after != "as"
    if cue.text.lower() != "that":
        return not (named_already and earlier_names and after in ("who", "that", "with"))
    follows_a_noun = any(m.end == cue.start and not m.is_plural for m in links.before(cue, 1))
    follows_a_noun = follows_a_noun or any(m.end == cue.start for m in earlier_names)
    following = links.next_of(Name, cue)
    determines = following is not None and following.start == cue.end and not following.is_verb
    return (
        not earlier_names
        or before in _BEFORE_A_POINTER
        or not after
        or (determines and not follows_a_noun)
    )


def follows_with(mention: Mention, links: Links) -> bool:
    """ "With their prices" adds to what is shown."""
    return "with" in links.question.folded(mention.start - 3, mention.start).split()


def _edits_the_result(links: Links) -> bool:
    """ "Only the big ones", "sort by price", "also show the city"."""
    first_name = next(iter(links.all(Name)), None)
    if links.mentions and links.mentions[0] in links.cues("not") and links.is_fragment:
        return True
    if first_name and links.is_fragment and follows_with(first_name, links):
        return True
    for cue in links.cues("narrow", "also", "remove", "sort"):
        if (
            first_name is None
            or cue.start < first_name.start
            or cue.text.lower() in ("too", "as well")
            or (cue.means("narrow") and cue is links.mentions[-1] and _is_one_fragment(links))
        ):
            return True
    return False


def _is_one_fragment(links: Links) -> bool:
    return (
        links.is_fragment and links.question.words[-1].sentence == links.question.words[0].sentence
    )


def _means_the_chosen_row(links: Links, turn: Turn) -> bool:
    """ "The airport", after a turn that picked out one."""
    block = first_block(turn.plan.query)
    if not (block.limit == 1 or block.filters) or _has_values(links):
        return False
    if links.cues("all", "each", "not", *_RANKING):
        return False
    return any(
        links.word_before(name) == "the"
        and not turn.tables.isdisjoint(name.tables)
        and (not name.is_plural or (aggregates(block.shown) and not links.cues("count")))
        and not isinstance(next(iter(links.after(name)), None), Loose)
        for name in links.all(Name)
    )


def _names_another_row(links: Links) -> bool:
    asks = links.all(Name) or links.cues("adjective", "who", "when", "where", "everything")
    return bool(asks) and any(text.certain for text in links.all(Text))


def _stands_alone(links: Links) -> bool:
    names = links.all(Name)
    has_condition = _has_values(links) or bool(links.cues("not", *_RANKING))
    return has_condition and (len(names) > 1 or any(name.tables for name in names))


def _has_values(links: Links) -> bool:
    return any(isinstance(mention, Text | Number | Period) for mention in links.mentions)
