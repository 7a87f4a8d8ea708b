"""How engines differ, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from sqlglot import exp, parse_one

from rosesql.errors import InexpressibleError
from rosesql.state.compiling.kinds import Kind, typed
from rosesql.state.converting.shapes import no_such_day
from rosesql.state.render import enclosed

_LEADING_NUMBER = "'^ *[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,2})?'"
_WHOLE_NUMBER = "'^ *[-+]?[0-9]{1,27}([.][0-9]*)? *$'"
_DAY = f"'^{no_such_day('%Y-%m-%d')}[0-9]{{4}}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_MOMENT = _DAY + "([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?(Z|[-+][0-9]{2}:[0-9]{2})?)?$'"

# In DuckDB's SQL, from which sqlglot translates for an engine that has no wording of its own.
_IDIOMS: dict[str, tuple[Kind, str]] = {
    "text": (Kind.TEXT, "CAST(_1 AS TEXT)"),
    "integer": (Kind.INTEGER, "CAST(_1 AS BIGINT)"),
    "decimal": (Kind.DECIMAL, "CAST(_1 AS DECIMAL(38, 10))"),
    "float": (Kind.FLOAT, "CAST(_1 AS DOUBLE)"),
    "single": (Kind.SINGLE, "CAST(_1 AS REAL)"),
    "widened": (Kind.FLOAT, "CAST(_1 AS DOUBLE)"),
    "amount": (Kind.DECIMAL, "CAST(_1 AS DECIMAL(38, 4))"),
    "uuid": (Kind.UUID, "CAST(_1 AS UUID)"),
    "IP address": (Kind.IP_ADDRESS, "CAST(_1 AS INET)"),
    "date": (Kind.DATE, "CAST(_1 AS DATE)"),
    "time": (Kind.TIME, "CAST(_1 AS TIME)"),
    "timestamp": (Kind.TIMESTAMP, "CAST(_1 AS TIMESTAMP)"),
    "one or zero": (Kind.INTEGER, "CAST(_1 AS INTEGER)"),
    "truncated": (Kind.INTEGER, "CAST(TRUNC(_1) AS BIGINT)"),
    "quotient": (Kind.INTEGER, "_1 // NULLIF(_2, 0)"),
    "leading number": (
        Kind.FLOAT,
        "CASE WHEN _1 IS NOT NULL THEN "
        f"COALESCE(TRY_CAST(TRIM(REGEXP_EXTRACT(_1, {_LEADING_NUMBER})) AS DOUBLE), 0) END",
    ),
    # Text that is no number is greater than every number. NULL would empty a NOT IN.
    "comparable number": (
        Kind.DECIMAL,
        f"CASE WHEN REGEXP_MATCHES(_1, {_WHOLE_NUMBER}) THEN CAST(TRIM(_1) AS DECIMAL(38, 10)) "
        f"WHEN _1 IS NOT NULL THEN CAST('{'9' * 28}' AS DECIMAL(38, 10)) END",
    ),
    "without": (Kind.TEXT, "REGEXP_REPLACE(_1, _2, '')"),
    "last characters": (Kind.TEXT, "RIGHT(_1, _2)"),
    "two digits": (Kind.TEXT, "LPAD(_1, 2, '0')"),
    "joined": (Kind.TEXT, "STRING_AGG(_1, _2)"),
    "median": (Kind.FLOAT, "MEDIAN(_1)"),
    "like": (Kind.BOOLEAN, "_1 ILIKE _2"),
    "now": (Kind.TIMESTAMP, "CAST(CURRENT_TIMESTAMP AS TIMESTAMP)"),
    "timestamp or null": (Kind.TIMESTAMP, "TRY_CAST(_1 AS TIMESTAMP)"),
    "start of day": (Kind.TIMESTAMP, "CAST(CAST(_1 AS DATE) AS TIMESTAMP)"),
    "start of month": (Kind.TIMESTAMP, "DATE_TRUNC('MONTH', _1)"),
    "start of year": (Kind.TIMESTAMP, "DATE_TRUNC('YEAR', _1)"),
    "plus seconds": (Kind.TIMESTAMP, "_1 + _2 * INTERVAL '1' SECOND"),
    "plus months": (Kind.TIMESTAMP, "_1 + _2 * INTERVAL '1' MONTH"),
    "seconds": (Kind.INTEGER, "DATE_DIFF('SECOND', CAST('1970-01-01' AS TIMESTAMP), _1)"),
    "days since monday": (Kind.INTEGER, "EXTRACT(ISODOW FROM _1) - 1"),
}


@dataclass(frozen=True)
class Engine:
    dialect: str
    idioms: Mapping[str, str] = field(default_factory=dict)
    """Its own wording, in its own dialect."""
    averages_exactly: bool = False
    """Otherwise an average has only about as many decimals as its column."""
    backslash_escapes_like: bool = False
    has_full_join: bool = True
    has_limit_inside_in: bool = True
    has_median: bool = False
    has_offset_alone: bool = True
    has_nulls_last: bool = True
    has_unbounded_recursion: bool = True

    def idiom(self, name: str, *arguments: exp.Expr) -> exp.Expr:
        kind, shared = _IDIOMS[name]
        own = self.idioms.get(name)
        tree = _parse(own, self.dialect) if own else _parse(shared, "duckdb")
        return typed(filled(tree, list(arguments)), kind)


def filled(template: exp.Expr, arguments: list[exp.Expr]) -> exp.Expr:
    """A copy of the template, with its arguments in place of `_1`, `_2` and so on."""
    whole = exp.Paren(this=template.copy())
    for slot in list(whole.find_all(exp.Column)):
        argument = arguments[int(slot.name[1:]) - 1].copy()
        apart = isinstance(slot.parent, exp.Cast | exp.Paren | exp.If | exp.Nullif | exp.Where)
        slot.replace(argument if apart else enclosed(argument))
    tree: exp.Expr = whole.this.pop()
    return tree


@cache
def _parse(idiom: str, dialect: str) -> exp.Expr:
    return parse_one(idiom, dialect=dialect)


_ENGINES = (
    Engine(
        "duckdb", {"plus seconds": "_1 + TO_SECONDS(_2)"}, averages_exactly=True, has_median=True
    ),
    Engine(
        "postgres",
        {
            "median": "PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY _1)",
            # Through its digits, so that 0.1 stays 0.1.
            "widened": "CAST(CAST(_1 AS TEXT) AS DOUBLE PRECISION)",
            "amount": "CAST(_1 AS NUMERIC)",
            "quotient": "CAST(DIV(_1, NULLIF(_2, 0)) AS BIGINT)",
            "leading number": "CASE WHEN _1 IS NOT NULL THEN "
            f"COALESCE(CAST(SUBSTRING(_1 FROM {_LEADING_NUMBER}) AS DOUBLE PRECISION), 0) END",
            "timestamp or null": f"CASE WHEN _1 ~ {_MOMENT} THEN CAST(_1 AS TIMESTAMP) END",
            "plus seconds": "_1 + _2 * INTERVAL '1 SECOND'",
            "plus months": "_1 + _2 * INTERVAL '1 MONTH'",
            "seconds": "CAST(FLOOR(EXTRACT(EPOCH FROM _1)) AS BIGINT)",
            "days since monday": "CAST(EXTRACT(ISODOW FROM _1) AS INTEGER) - 1",
        },
        averages_exactly=True,
        has_median=True,
        backslash_escapes_like=True,
    ),
    Engine(
        "mysql",
        {
            "timestamp": "CAST(_1 AS DATETIME(6))",
            "truncated": "CAST(TRUNCATE(_1, 0) AS SIGNED)",
            "quotient": "_1 DIV _2",
            "leading number": "CAST(_1 AS DOUBLE)",
            "comparable number": f"CASE WHEN REGEXP_INSTR(_1, {_WHOLE_NUMBER}) > 0 "
            f"THEN CAST(_1 AS DECIMAL(38, 10)) WHEN _1 IS NOT NULL THEN {'9' * 28} END",
            "like": "LOWER(_1) LIKE LOWER(_2)",
            "now": "CURRENT_TIMESTAMP()",
            "timestamp or null": f"CASE WHEN REGEXP_INSTR(_1, {_MOMENT}) > 0 "
            "THEN CAST(_1 AS DATETIME) END",
            "start of month": "CAST(DATE_FORMAT(_1, '%Y-%m-01') AS DATETIME)",
            "start of year": "CAST(DATE_FORMAT(_1, '%Y-01-01') AS DATETIME)",
            "plus seconds": "_1 + INTERVAL (_2) SECOND",
            "plus months": "_1 + INTERVAL (_2) MONTH",
            "seconds": "TIMESTAMPDIFF(SECOND, '1970-01-01', _1)",
            "days since monday": "WEEKDAY(_1)",
        },
        backslash_escapes_like=True,
        has_full_join=False,
        has_limit_inside_in=False,
        has_offset_alone=False,
        has_nulls_last=False,
    ),
    Engine(
        "trino",
        {
            "timestamp": "CAST(_1 AS TIMESTAMP(6))",
            "IP address": "CAST(_1 AS IPADDRESS)",
            "truncated": "CAST(TRUNCATE(_1) AS BIGINT)",
            "quotient": "_1 / NULLIF(_2, 0)",
            "last characters": "SUBSTR(_1, GREATEST(LENGTH(_1) - _2 + 1, 1))",
            "joined": "CASE WHEN COUNT(_1) > 0 THEN ARRAY_JOIN(ARRAY_AGG(_1), _2) END",
            "like": "LOWER(_1) LIKE LOWER(_2)",
            "timestamp or null": "TRY_CAST(REPLACE(REPLACE(_1, 'T', ' '), 'Z', '') AS TIMESTAMP)",
            "plus seconds": "DATE_ADD('SECOND', _2, _1)",
            "plus months": "DATE_ADD('MONTH', _2, _1)",
            "days since monday": "EXTRACT(DOW FROM _1) - 1",
        },
        has_unbounded_recursion=False,
    ),
)


def engine_of(dialect: str) -> Engine:
    for engine in _ENGINES:
        if engine.dialect == dialect:
            return engine
    raise InexpressibleError(
        f"rosesql does not write the SQL of {dialect}. Its plugin must define compile()."
    )
