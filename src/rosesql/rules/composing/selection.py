"""One option for each choice."""

from dataclasses import dataclass

from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause, Option


@dataclass(frozen=True)
class Selection:
    subject: str
    picks: tuple[tuple[Choice, Option], ...]
    default: Option | None

    def of(self, clause: Clause) -> list[tuple[Choice, Option]]:
        return [(choice, option) for choice, option in self.picks if choice.clause is clause]


def select(evidence: Evidence) -> Selection:
    """Each required choice takes its likeliest option that no other has taken."""
    picked: dict[Choice, Option] = {}
    for choice in sorted(evidence.choices, key=lambda choice: len(choice.options)):
        if choice.required:
            unclaimed = (option for option in choice.options if option not in picked.values())
            picked[choice] = next(unclaimed, choice.options[0])
    shows = any(choice.clause is Clause.SHOW for choice in picked)
    default = evidence.defaults[0] if evidence.defaults and not shows else None
    picks = tuple((choice, picked[choice]) for choice in evidence.choices if choice in picked)
    return Selection(evidence.subject or evidence.tables[0], picks, default)
