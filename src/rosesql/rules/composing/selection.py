"""Reads the model's draft as one option for each choice."""

from dataclasses import dataclass

from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause, Option
from rosesql.state.query import Block, Node


@dataclass(frozen=True)
class Selection:
    subject: str
    picks: tuple[tuple[Choice, Option], ...]
    default: Option | None

    def of(self, clause: Clause) -> list[tuple[Choice, Option]]:
        return [(choice, option) for choice, option in self.picks if choice.clause is clause]


def select(evidence: Evidence, draft: Block | None) -> Selection:
    """A required choice that the draft passes over takes its likeliest option."""
    written: dict[Clause, list[Node]] = {clause: [] for clause in Clause}
    if draft:
        written[Clause.SHOW] += dict.fromkeys(item.expression for item in draft.shown)
        written[Clause.FILTER] += (*draft.filters, *draft.group_filters)
        written[Clause.ORDER] += draft.order

    def take(clause: Clause, options: tuple[Option, ...]) -> Option | None:
        by_form: dict[Node, Option] = {option.written: option for option in options}
        form = next((node for node in written[clause] if node in by_form), None)
        if form is None:
            return None
        written[clause].remove(form)
        return by_form[form]

    picked: dict[Choice, Option] = {}
    for choice in sorted(evidence.choices, key=lambda c: (not c.required, len(c.options))):
        if option := take(choice.clause, choice.options):
            picked[choice] = option
        elif choice.required:
            unclaimed = (o for o in choice.options if o not in picked.values())
            picked[choice] = next(unclaimed, choice.options[0])
    default = take(Clause.SHOW, evidence.defaults)
    if evidence.defaults and not any(choice.clause is Clause.SHOW for choice in picked):
        default = default or evidence.defaults[0]
    subject = evidence.subject or (draft.sources[0].name if draft else evidence.tables[0])
    picks = tuple((choice, picked[choice]) for choice in evidence.choices if choice in picked)
    return Selection(subject, picks, default)


def is_within(evidence: Evidence, draft: Block) -> bool:
    """Whether the draft kept to the grammar, which a server may have ignored without a word."""
    options = (*evidence.defaults, *(o for choice in evidence.choices for o in choice.options))
    permitted = {option.written for option in options}
    shown = (item.expression for item in draft.shown)
    return permitted.issuperset((*shown, *draft.filters, *draft.group_filters, *draft.order))


def reselect(evidence: Evidence, earlier: Selection | None) -> Selection:
    """The earlier picks, for those of the choices that have not changed."""
    fresh = select(evidence, None)
    if not earlier:
        return fresh
    picked = dict(fresh.picks) | dict(earlier.picks)
    picks = tuple((choice, picked[choice]) for choice in evidence.choices if choice in picked)
    shows = any(choice.clause is Clause.SHOW and choice.required for choice, _ in picks)
    return Selection(earlier.subject, picks, None if shows else earlier.default)
