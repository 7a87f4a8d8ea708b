"""Cues and values with no column: "how old" with no age, "revenue" with no money."""

from collections.abc import Iterator

from rosesql.catalog.schema import Holds
from rosesql.linking.lexicon import FILLER
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.bounds import YEARS
from rosesql.rules.evidence.choices import Clause
from rosesql.rules.evidence.quantities import COMPARING
from rosesql.rules.gaps.gap import Gap, spanning

_NEED_A_COLUMN = ("money", "how_much", "average")


def unmet(evidence: Evidence) -> Iterator[Gap]:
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
                column.holds is not Holds.TEXT
                for later in links.after(mention, 2)
                for column in evidence.focus.columns(later)
            )
            if (specific and not names_it and (mention in guessed or unused)) or (unused and asks):
                yield spanning(links, mention, mention)
            elif (
                unused
                and mention.means(*_NEED_A_COLUMN)
                and not (links.all(Loose) or mention.noun in ("pay", "paid", "money"))
            ):
                yield spanning(links, mention, mention, may_be_synonym=mention.means("money"))
            elif (unused and mention.means("late", "on_time")) or (
                unused and is_alone and mention.means("when", "where") and len(links.all(Name)) < 2
            ):
                yield spanning(links, mention, mention, may_be_synonym=False)
        elif unused and (isinstance(mention, Period) or _is_a_bound(mention, links)):
            yield spanning(links, mention, mention, may_be_synonym=False)


def _is_a_bound(mention: Mention, links: Links) -> bool:
    if not isinstance(mention, Number):
        return False
    reach = 2 if mention.value in YEARS else 1
    is_compared = links.cue_before(mention, *COMPARING, reach=reach)
    return bool(is_compared) or links.word_before(mention) == "in"
