"""Conditions from yes-or-no columns and named filters: "active customers", "the unpaid ones"."""

from rosesql.catalog.names import words
from rosesql.catalog.schema import Column
from rosesql.linking.mentions import Loose, Mention, Term
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import Comparison, Value

_NEGATING_PREFIXES = ("un", "in", "non")


def read_flags(reading: Reading) -> None:
    links = reading.links
    for term in (term for term in links.all(Term) if term.means("condition")):
        reading.offer(Clause.FILTER, term, [option(term.expression)])
    for name in reading.free_names():
        following = next(iter(links.after(name)), None)
        describes = reading.focus.table(following) or following in links.cues("pronoun")
        asked_for = links.word_before(name) in ("the", "their", "its", "and") and not describes
        wonders = "whether" in links.question.folded(0, name.start).split()
        if not (asked_for or wonders or links.cue_before(name, "each", "by")):
            columns = reading.focus.columns(name)
            # "Clients" are not repeat clients, where a column fits the word better.
            columns = columns if columns and reading.knowledge.values.flag(columns[0]) else []
            reversed_names = {prefix + name.noun for prefix in _NEGATING_PREFIXES}
            is_reversed = any(reversed_names & set(words(c.name)) for c in columns[:1])
            _offer(reading, name, columns, truth=not is_reversed)
    for loose in links.all(Loose):
        roots = {loose.noun.removeprefix(prefix) for prefix in _NEGATING_PREFIXES}
        roots |= {prefix + loose.noun for prefix in _NEGATING_PREFIXES}
        _offer(reading, loose, [c for c in reading.columns() if roots & set(words(c.name))], False)


def _offer(reading: Reading, mention: Mention, columns: list[Column], truth: bool) -> None:
    flags = {column: reading.knowledge.values.flag(column) for column in columns}
    conditions = (Comparison(field(c), "=", (Value(f[truth]),)) for c, f in flags.items() if f)
    reading.offer(Clause.FILTER, mention, map(option, conditions))
