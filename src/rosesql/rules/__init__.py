"""A hand-written reader of plain English questions: a second opinion that costs milliseconds."""

from dataclasses import replace

from rosesql.catalog.schema import Part
from rosesql.linking.cues import is_vague
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Name, Number, Text
from rosesql.rules.composing.assemble import assemble
from rosesql.rules.composing.selection import select
from rosesql.rules.dependency import relate
from rosesql.rules.evidence import Evidence, gather
from rosesql.rules.evidence.choices import Choice, Option
from rosesql.state.query import Field, Ordering
from rosesql.state.tree import find, first_block
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.turns.preferences import Meaning, Preferences
from rosesql.turns.proposal import Proposal, Rejected

_MOST_READINGS = 6
# The rules weigh each mention against the others, so their time grows faster than the question.
_MOST_MENTIONS = 40


class RuleReader:
    def read(self, context: Context, rejected: Rejected = ()) -> Proposal | None:
        links = context.links
        if rejected or len(links.mentions) > _MOST_MENTIONS:
            return None
        dependency = relate(links, context.history, context.dependency.turn)
        if dependency.base and not dependency.block:
            return None
        evidence = gather(links, context.knowledge, dependency)
        if not evidence.subject:
            return None
        choices = tuple(_as_chosen(choice, context.preferences) for choice in evidence.choices)
        evidence = replace(evidence, choices=choices)
        plan = assemble(evidence, select(evidence))
        if not first_block(plan.query).shown:
            return None
        if not (choice := next((c for c in choices if _is_open(c, links)), None)):
            return Proposal(plans=(plan,))
        options = choice.options[:_MOST_READINGS]
        return Proposal(
            plans=tuple(_plan_with(option, choice, evidence) for option in options),
            words=choice.mention.text,
            meanings=tuple(_meaning(choice, option) for option in options),
        )


def _plan_with(option: Option, choice: Choice, evidence: Evidence) -> Plan:
    settled = replace(choice, options=(option,), required=True, assumed=is_vague(choice.mention))
    evidence = replace(
        evidence, choices=tuple(settled if c is choice else c for c in evidence.choices)
    )
    return assemble(evidence, select(evidence))


def _is_open(choice: Choice, links: Links) -> bool:
    mention = choice.mention
    if len(choice.options) < 2 or not choice.required:
        return False
    if isinstance(mention, Cue):
        is_degree = mention.means("superlative", "adjective", "comparative", "high", "low")
        quality = links.next_of(Loose, mention)
        has_no_unit = is_vague(mention) or mention.noun not in ("most", "least", "fewest")
        is_of_time = any(scale.part is Part.TIME for scale in mention.scales)
        is_open = choice.assumed or (bool(mention.scales) and choice.has_rival_columns)
        lacks_a_measure = has_no_unit or bool(quality and not quality.is_plural)
        return is_open and is_degree and lacks_a_measure and not is_of_time
    names_them = isinstance(mention, Name | Text | Number) and not choice.assumed
    return names_them and choice.has_rival_columns


def _as_chosen(choice: Choice, preferences: Preferences) -> Choice:
    for meaning in preferences.meanings if len(choice.options) > 1 else ():
        if options := tuple(o for o in choice.options if _meaning(choice, o) == meaning):
            return replace(choice, options=options, assumed=True)
    return choice


def _meaning(choice: Choice, option: Option) -> Meaning:
    """Who has said what "top" measures has said it for "worst" too."""
    word = "top" if is_vague(choice.mention) else choice.mention.noun
    fields, first = find(Field, option.meant), option.meant[0]
    if len(fields) == 1:
        return word, fields[0]
    return word, first.expression if isinstance(first, Ordering) else option.written
