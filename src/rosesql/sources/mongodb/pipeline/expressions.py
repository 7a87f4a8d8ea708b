"""Sends each expression of a state to the part that translates it, once."""

from abc import abstractmethod
from collections.abc import Callable

from rosesql.sources.mongodb.pipeline.conditions import CONDITIONS, Outcomes, as_value, outcomes
from rosesql.sources.mongodb.pipeline.formulas import formula_term
from rosesql.sources.mongodb.pipeline.nested import scalar
from rosesql.sources.mongodb.pipeline.predicates import Predicate
from rosesql.sources.mongodb.pipeline.scope import Context, Relation, Scope
from rosesql.sources.mongodb.pipeline.terms import Term, check_size, constant, inexpressible
from rosesql.state.query import Expression, Formula, Nested, Query, Value

Select = Callable[[Query, Context], Relation]


class Expressions(Scope):
    def __init__(self, context: Context, select: Select) -> None:
        super().__init__(context)
        self.select = select
        # By their text, because the values 1 and 1.0 are equal and do not divide alike.
        self._terms: dict[str, Term] = {}
        self._outcomes: dict[str, Outcomes] = {}

    @abstractmethod
    def own_term(self, expression: Expression) -> Term | None:
        """The columns and figures that these rows have."""

    def term(self, expression: Expression) -> Term:
        if (key := repr(expression)) not in self._terms:
            self._terms[key] = self.own_term(expression) or self._computed(expression)
            check_size(self._terms[key].expr)
        return self._terms[key]

    def holds(self, condition: Expression, truth: bool = True) -> Predicate:
        if (key := repr(condition)) not in self._outcomes:
            self._outcomes[key] = outcomes(condition, self)
        return self._outcomes[key][not truth]

    def relation(self, query: Query, context: Context) -> Relation:
        return self.select(query, context)

    def _computed(self, expression: Expression) -> Term:
        match expression:
            case Value(value):
                return constant(int(value) if isinstance(value, bool) else value)
            case Formula():
                return formula_term(expression, self)
            case Nested(query):
                return scalar(query, self)
        if isinstance(expression, CONDITIONS):
            return as_value(self.holds(expression), self.holds(expression, False))
        raise inexpressible(f"this {type(expression).__name__.lower()} where it stands")
