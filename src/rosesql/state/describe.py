"""Reads a state aloud in plain English."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from rosesql.catalog.names import spoken
from rosesql.state import wording
from rosesql.state.analysis_reading import briefly, remarks_on, say_analysis
from rosesql.state.as_table import PREVIOUS
from rosesql.state.formula_reading import say_formula
from rosesql.state.join_reading import has_unjoined_sources, unexpected_conditions
from rosesql.state.operations.labels import FUNCTION_NAMES
from rosesql.state.path_reading import say_path
from rosesql.state.periods import as_span
from rosesql.state.plain_words import in_plain_words, terms_in
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Bucket,
    Change,
    Combination,
    Comparison,
    Converted,
    Definition,
    Difference,
    Exists,
    Expression,
    Field,
    Formula,
    Live,
    Negation,
    Nested,
    Node,
    Ordering,
    Output,
    Query,
    Rate,
    Ratio,
    Reachable,
    Running,
    Share,
    Shown,
    Source,
    Star,
    Subtotal,
    Term,
    Value,
)
from rosesql.state.roles import Kind, Role
from rosesql.state.tree import aggregates, find, first_block, sources_used
from rosesql.state.verbatim import as_verbatim
from rosesql.state.wording import literal, owner_of

_MOST_WORDS = 40
_DERIVED = (Share, Running, Change, Difference, Rate)


def describe(query: Query) -> str:
    query = in_plain_words(briefly(query) if isinstance(query, Block) else query, terms_in(query))
    if len((sentence := _query(query)).split()) > _MOST_WORDS:
        sentence = _shortened(query)
    return f"{sentence[0].upper()}{sentence[1:]}."


def describe_role(role: Role, query: Query) -> str:
    """A short phrase for one role of `query`."""
    metrics = [term for term in terms_in(query) if term.is_value]
    reader = _Reader(first_block(in_plain_words(query, metrics)))
    element = in_plain_words(role.element, metrics)
    if isinstance(element, Combination):
        return f"{wording.COMBINATIONS[element.operator]} {_query(element.right)}"
    if isinstance(element, Value) and role.kind is not Kind.SHOWN:
        return {
            Kind.DISTINCT: "without repeats",
            Kind.LIMITED: f"first {element.value}",
            Kind.SKIPPED: f"skip {element.value}",
        }.get(role.kind, reader.say(element))
    lead = {
        Kind.SHOWN: "show ",
        Kind.GROUPED: "for each ",
        Kind.ORDERED: "sort by ",
        Kind.LIMITED: "within each ",
        Kind.SUBJECT: "from ",
        Kind.JOINED: "with ",
    }
    return lead.get(role.kind, "") + reader.say(element)


def describe_part(node: Node, block: Block) -> str:
    metrics = [term for term in block.terms or () if term.is_value]
    return _Reader(in_plain_words(block, metrics)).say(in_plain_words(node, metrics))


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def _shortened(query: Query) -> str:
    """The steps of someone's own SQL are only named, and a formula that recurs is said once."""
    block, after = first_block(query), []
    if query.definitions and block.terms is None:
        after.append(f"the SQL defines {listing(spoken(d.name) for d in query.definitions)}")
        query = replace(query, definitions=())
    formulas = Counter(a for a in find(Aggregate, query) if find(Formula, a))
    for figure in (figure for figure, times in formulas.most_common(1) if times > 1):
        after.append(f"the figure is the {describe_part(figure, block)}")
        query = in_plain_words(query, [Term("figure", figure)])
    return "; ".join([_query(query), *after])


def _query(query: Query, labelled: bool = False) -> str:
    """`labelled` is for a query whose columns another one calls by their labels."""
    reader = _Reader(first_block(query))
    if as_verbatim(query):
        return "the result of your query"
    if isinstance(query, Block):
        parts = reader.clauses(labelled)
    else:
        left, right = _query(query.left, labelled), _query(query.right)
        left = f"({left})" if _has_tail(query.left) else left
        grouped = _has_tail(query.right) or isinstance(query.right, Combination)
        parts = [
            left,
            f"{wording.COMBINATIONS[query.operator]} {f'({right})' if grouped else right}",
        ]
        if query.operator != "union all":
            parts.append("all without repeats")
    runs_forward = [
        o for o in query.order[-1:] if isinstance(o.expression, Bucket) and not o.descending
    ]
    if query.order and not (runs_forward and query.limit is None):
        lead = "sorted by " if isinstance(query, Block) else "all sorted by "
        parts.append(lead + ", then ".join(map(reader.say, query.order)))
    if query.offset:
        parts.append(f"skipping {query.offset}")
    if query.limit is not None:
        which = "next" if query.offset else "first"
        parts.append(f"the {which} only" if query.limit == 1 else f"the {which} {query.limit} only")
    if isinstance(query, Block) and query.limit_within:
        parts[-1] += f" within each {listing(map(reader.key, query.limit_within))}"
    return "; ".join([", ".join(parts), *map(reader.say, query.definitions)])


def _has_tail(query: Query) -> bool:
    return bool(query.order or query.offset or query.definitions) or query.limit is not None


@dataclass(frozen=True)
class _Reader:
    block: Block

    def clauses(self, labelled: bool) -> list[str]:
        block = self.block
        keys = [g for g in block.groups if isinstance(g, Bucket) or block.terms is not None]
        figures = [item for item in block.shown if item.expression not in keys]
        derived = [s for s in figures if isinstance(s.expression, _DERIVED)]
        plain = [item for item in figures if item not in derived]
        derived = derived if plain else []
        head = listing(self._shown(item, labelled) for item in plain or figures or block.shown)
        lead = "the"
        if len(block.sources) == 1 and block.sources[0].name == PREVIOUS and block.sources[0].query:
            lead = f"{_query(block.sources[0].query, labelled=True)}; of those, the"
            head = "rows" if block.shown == (Shown(Star()),) else head
        elif block.sources:
            first, *others = map(self.say, block.sources)
            if head.endswith("number of rows") and not others and block.sources[0].table:
                head = head.removesuffix("rows") + first
            else:
                head += f" of {first}" + (f" with {listing(others)}" if others else "")
        if has_unjoined_sources(block):
            head += " (in every pairing)"
        if asked := [condition for condition in block.filters if not isinstance(condition, Live)]:
            head += f" where {self._all(asked)}"
        parts = [f"{lead} {head.removeprefix('the ')}"]
        none = " (including those with none)" if block.every else ""
        if block.groups:
            parts.append(f"for each {listing(map(self.key, block.groups))}{none}")
        if apart := {f.rows.source or "": 0 for f in find(Aggregate, block) if f.rows}:
            each = listing(map(owner_of, apart))
            parts.append(f"counting each {each} once{'' if block.groups else none}")
        marked = find(Aggregate, (block, *(term.meaning for term in block.terms or ())))
        if dates := {figure.dated_by: 0 for figure in marked if figure.dated_by}:
            parts.append(f"each figure by its own date ({listing(map(self.say, dates))})")
        if block.group_filters:
            parts.append(f"keeping those whose {self._all(block.group_filters)}")
        if derived:
            parts.append(f"then {listing(self._shown(item, labelled) for item in derived)}")
        parts += remarks_on(block, self.say)
        parts += dict.fromkeys(map(self.say, find(Live, (*block.filters, *block.sources))))
        return [*parts, "without repeats"] if block.distinct else parts

    def say(self, node: Node) -> str:
        if said := say_analysis(node, self.block, self.say):
            return said
        match node:
            case Field():
                return self._field(node)
            case Star(source):
                return f"{owner_of(source)} details" if source else "details"
            case Value(value):
                return literal(value)
            case Output(position):
                shown = self.block.shown[:position]
                known = len(shown) == position and not find(Star, shown)
                return self.say(shown[-1].expression) if known else f"column {position}"
            case Aggregate(at_last=time) if time:
                return f"{self.say(replace(node, at_last=None))} at the last {self.say(time)}"
            case Aggregate("count", None, rows=Star(str(source))):
                return f"number of {spoken(source)}"
            case Aggregate("count", argument, distinct):
                counted = f"{self.say(argument)} values" if argument else "rows"
                return f"number of {'different ' * distinct}{counted}"
            case Aggregate(function, argument, distinct):
                measured = self.say(argument) if argument else "row"
                is_sum_of = function == "sum" and "total" in measured
                lead = "sum of" if is_sum_of else FUNCTION_NAMES[function]
                return f"{lead} {'distinct ' * distinct}{measured}"
            case Formula():
                return say_formula(node, self.say, self._operand)
            case Nested(query):
                return f"({_query(query)})"
            case Comparison():
                return self._comparison(node)
            case Negation(Exists(query)):
                return f"nothing is found for ({_query(query)})"
            case Exists(query):
                return f"something is found for ({_query(query)})"
            case Reachable(key, origins=origins):
                row = owner_of(key.source) if isinstance(key, Field) else self.say(key)
                return say_path(node, row, f"({_query(origins)})")
            case Negation(condition):
                return f"it is not true that ({self.say(condition)})"
            case AllOf(conditions):
                return self._all(conditions)
            case AnyOf(conditions):
                return " or ".join(map(self._inside, conditions))
            case Ordering(expression, descending, nulls_first):
                nulls = {None: "", True: ", missing ones first", False: ", missing ones last"}
                direction = "highest" if descending else "lowest"
                return f"{self._sort_key(expression)} ({direction} first{nulls[nulls_first]})"
            case Definition(name, query, columns):
                named = f" ({', '.join(map(spoken, columns))})" if columns else ""
                return f"{spoken(name)}{named} is {_query(query, labelled=not columns)}"
            case Source():
                return self._source(node)
        return self._operation(node)

    def key(self, node: Expression) -> str:
        """Groups by "customer id" are groups by customer."""
        said = self.say(node)
        is_own_key = isinstance(node, Field) and said == f"{owner_of(node.source)} id"
        return said.removesuffix(" id") if is_own_key and len(self.block.sources) > 1 else said

    def _operation(self, node: Node) -> str:
        match node:
            case Converted(value, form, path, _, zone):
                said = spoken(path) if form == "json" else self.say(value)
                return f"{said} ({zone} time)" if zone else said
            case Live(phrase=phrase) if phrase:
                return f"leaving out {phrase}"
            case Live(condition, dead):
                return f"leaving out {dead} {listing(map(spoken, sources_used(condition)))}"
            case Bucket(time, grain):
                return f"{grain} of {self.say(time)}"
            case Ratio(Formula("_1 * _2", (portion, Value(100))), denominator):
                if [Shown(portion), Shown(denominator)] == [*self.block.shown[-3:-1]]:
                    return "the former as a percentage of the latter"
                return f"{self.say(portion)} as a percentage of {self.say(denominator)}"
            case Ratio(numerator, denominator):
                whole = self.say(denominator)
                whole = f"({whole})" if isinstance(denominator, Ratio) else whole
                return f"{self.say(numerator)} divided by {whole}"
            case Subtotal(figure, condition):
                return f"{self.say(figure)} where {self.say(condition)}"
            case Rate(figure, condition):
                part = "that" if Shown(Subtotal(figure, condition)) in self.block.shown else ""
                part = part or f"the part where {self.say(condition)}"
                return f"{part} as a percentage of the whole {self.say(figure)}"
            case Difference(later, earlier, percent, is_alike):
                are_shown = {Shown(later), Shown(earlier)} <= set(self.block.shown)
                ends = "" if are_shown else f" from {self.say(earlier)} to {self.say(later)}"
                how = " as a percentage of the earlier" * percent + wording.SAME_DAYS * is_alike
                return f"change{ends}{how}"
            case Share(figure, within, distinct):
                whole = f"its {listing(map(self.key, within))}" if within else "all groups"
                whole += " (each value counted once)" * distinct
                return f"{self._again(figure)} as a percentage of the total for {whole}"
            case Running(figure, _, True):
                return f"{self._again(figure)} so far (each value counted once)"
            case Running(figure):
                return f"the running sum of {self._again(figure)}"
            case Change(figure, over, steps, percent, is_alike):
                unit = over.grain if isinstance(over, Bucket) else "row"
                before = f"the {unit} before" if steps == 1 else f"{steps} {unit}s before"
                before += wording.SAME_DAYS * is_alike
                if percent and Shown(replace(node, percent=False)) in self.block.shown:
                    return "that change as a percentage"
                return f"the {'percentage ' * percent}change in {self._again(figure)} from {before}"
        raise TypeError(f"{type(node).__name__} has no reading")

    def _again(self, figure: Expression) -> str:
        figures = [item.expression for item in self.block.shown if aggregates(item)]
        plain = [each for each in figures if not isinstance(each, Share | Running | Change)]
        return "that" if plain == [figure] else self.say(figure)

    def _sort_key(self, key: Expression) -> str:
        """A long formula is not said twice."""
        is_again = any(f.arguments for f in find(Formula, key)) and self._again(key) == "that"
        return "that figure" if is_again else self.say(key)

    def _shown(self, item: Shown, labelled: bool) -> str:
        said = self.say(item.expression)
        label = spoken(item.label or "")
        return f"{said} (as {label})" if labelled and label not in ("", said) else said

    def _all(self, conditions: Iterable[Expression]) -> str:
        rest, said = list(conditions), []
        while rest:
            if rest[1:] and (span := as_span(AllOf((rest[0], rest[1])))):
                last = span.after - timedelta(days=1)
                days = f"on {last}" if last == span.first else f"from {span.first} to {last}"
                said.append(f"{self.say(span.time)} is {days}")
                del rest[:2]
            else:
                said.append(self._inside(rest.pop(0)))
        return " and ".join(said)

    def _inside(self, condition: Node) -> str:
        said = self.say(condition)
        is_several = isinstance(condition, AllOf | AnyOf) and not as_span(condition)
        return f"({said})" if is_several else said

    def _field(self, field: Field) -> str:
        column, owner = spoken(field.column), owner_of(field.source)
        names = [source.name for source in self.block.sources]
        if names and field.source not in names:
            return f"that {owner}'s {column}"
        return column if len(names) == 1 or column.startswith(owner) else f"{owner} {column}"

    def _operand(self, node: Expression) -> str:
        is_condition = isinstance(node, Comparison | Exists | Reachable | Negation | AllOf | AnyOf)
        return f"({self.say(node)})" if is_condition else self.say(node)

    def _source(self, source: Source) -> str:
        if source.query:
            said = f"({_query(source.query, labelled=True)})"
            renamed = len(self.block.sources) > 1
        elif source.verbatim:
            said, renamed = "your query", False
        else:
            said = spoken(source.table or "")
            renamed = source.name not in (source.table, "")
        remarks = [f"as {owner_of(source.name)}"] if renamed else []
        if conditions := unexpected_conditions(source, self.block):
            remarks.append(f"matched where {self._all(conditions)}")
        return said + (f" ({', '.join(remarks)})" if remarks else "") + wording.JOINS[source.join]

    def _comparison(self, comparison: Comparison) -> str:
        left, verb = self._operand(comparison.left), wording.OPERATORS[comparison.operator]
        right = [self._operand(side) for side in comparison.right]
        match comparison:
            case Comparison(_, "like" | "not like", (Value(str(pattern)),)):
                core = pattern.strip("%")
                verbs = wording.PATTERNS.get((pattern.startswith("%"), pattern.endswith("%")))
                if verbs and not {"%", "_"} & set(core):
                    return f"{left} {verbs[comparison.operator != 'like']} '{core}'"
            case Comparison(_, "=" | "!=", (Value(None),)):
                return f"{left} {comparison.operator} NULL (which is never true)"
            case Comparison(_, "not in", values) if Value(None) in values:
                return f"{left} is not {listing(right, 'or')} (which is never true)"
            case Comparison(_, "in" | "not in", (Value(), *_)):
                verb = wording.OPERATORS["=" if comparison.operator == "in" else "!="]
                return f"{left} {verb} {listing(right, 'or')}"
        return f"{left} {verb} {listing(right) or 'nothing'}"
