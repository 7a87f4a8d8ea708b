"""PostgreSQL."""

import re
from collections.abc import Iterator
from math import ceil
from typing import Any

from sqlglot import exp

from rosesql.sources.servers.adapter import (
    FETCH_ROWS,
    Adapter,
    Failure,
    Link,
    Row,
    powerful_account,
    unsupported,
)
from rosesql.sources.servers.listing import ListedColumn, ListedKey, ListedTable, Listing

_READABLE = """
WITH readable AS (
    SELECT c.oid, nspname::text, relname::text, relkind, relfilenode, c.xmin
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND relispopulated
        AND nspname !~ '^pg_' AND nspname <> 'information_schema'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
        AND NOT relispartition
)"""
_TABLES = f"""{_READABLE}
SELECT nspname, relname, relkind IN ('v', 'm'), obj_description(oid, 'pg_class'),
    pg_table_is_visible(oid), relkind = 'm'
FROM readable ORDER BY oid"""
_COLUMNS = f"""{_READABLE}
SELECT nspname, relname, attname::text,
    CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)
        ELSE format_type(atttypid, atttypmod) END,
    NOT attnotnull, col_description(r.oid, attnum),
    (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
        WHERE adrelid = r.oid AND adnum = attnum AND adbin::text LIKE '%{{VAR %'),
    ARRAY(SELECT enumlabel::text FROM pg_enum
        WHERE enumtypid IN (atttypid, typbasetype) ORDER BY enumsortorder)
FROM readable r JOIN pg_attribute ON attrelid = r.oid JOIN pg_type t ON t.oid = atttypid
WHERE attnum > 0 AND NOT attisdropped AND has_column_privilege(r.oid, attnum, 'SELECT')
ORDER BY r.oid, attnum"""
_KEY_NAMES = """ARRAY(SELECT attname::text FROM unnest({}) WITH ORDINALITY k (number, place)
    JOIN pg_attribute ON attrelid = {} AND attnum = number ORDER BY place)"""
_KEYS = f"""{_READABLE}
SELECT r.nspname, r.relname, {_KEY_NAMES.format("conkey", "conrelid")},
    t.nspname, t.relname, {_KEY_NAMES.format("confkey", "confrelid")}
FROM pg_constraint k JOIN readable r ON r.oid = conrelid LEFT JOIN readable t ON t.oid = confrelid
WHERE contype = 'p' OR contype = 'f' AND t.oid IS NOT NULL ORDER BY k.oid"""
_CHECKS = f"""{_READABLE}
SELECT nspname, relname, pg_get_expr(conbin, conrelid)
FROM pg_constraint k JOIN readable r ON r.oid = conrelid WHERE contype = 'c' ORDER BY k.oid"""
_VIEWS = f"""{_READABLE}
SELECT nspname, relname, pg_get_viewdef(oid) FROM readable WHERE relkind IN ('v', 'm')"""
_FUNCTIONS = """
SELECT name::text, CASE prokind WHEN 'f' THEN pg_get_functiondef(p.oid) ELSE '' END
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang,
    LATERAL (SELECT proname UNION SELECT oprname FROM pg_operator WHERE oprcode = p.oid) n (name)
WHERE p.oid >= 16384 AND lanname NOT IN ('c', 'internal')"""
# xmin changes whenever a row of the system catalog does.
_FINGERPRINT = f"""{_READABLE}
SELECT md5(concat_ws(' ',
    (SELECT string_agg(concat_ws(':', oid, nspname, relfilenode, xmin), ' ' ORDER BY oid)
        FROM readable),
    (SELECT sum(a.xmin::text::bigint) FROM pg_attribute a JOIN readable r ON r.oid = attrelid),
    (SELECT sum(xmin::text::bigint) FROM pg_description),
    (SELECT sum(xmin::text::bigint) FROM pg_enum),
    (SELECT sum(xmin::text::bigint) FROM pg_constraint),
    (SELECT sum(xmin::text::bigint) FROM pg_rewrite),
    (SELECT sum(xmin::text::bigint) FROM pg_proc WHERE oid >= 16384),
    (SELECT sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
        + pg_stat_get_tuples_deleted(oid) + relfilenode::bigint)
        FROM pg_class WHERE relkind IN ('r', 'm') AND relpersistence <> 't' AND oid >= 16384))),
    pg_is_in_recovery()"""
# Only a VOLATILE function can write. x.f calls f(x), unless f is a column.
_VOLATILE = """
SELECT proname::text FROM pg_catalog.pg_proc
WHERE provolatile = 'v' AND NOT 'internal'::regtype = ANY (proargtypes) AND (
    lower(proname) = ANY (%s) OR lower(proname) = ANY (%s) AND pronargs > 0
        AND NOT EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attname = proname))
    AND NOT (pronamespace = 'pg_catalog'::regnamespace AND proname = ANY (%s))"""
_HARMLESS_THOUGH_VOLATILE = (
    "random random_normal clock_timestamp timeofday gen_random_uuid "
    "pg_relation_size pg_total_relation_size"
).split()
_BYTEA = 17
# These speak the protocol, but have an SQL of their own.
_OTHER_ENGINES = re.compile("Redshift|CockroachDB|Materialize|RisingWave|CrateDB|QuestDB")


class Postgres(Adapter):
    dialect = "postgres"

    def prepare(self, link: Link) -> None:
        link.connection.rollback()
        link.connection.autocommit = True
        if other := _OTHER_ENGINES.search(link.execute("SELECT version()")[0][0]):
            raise unsupported(other[0])
        if hasattr(link.connection, "adapters"):
            # Prepared statements do not survive a pooler such as PgBouncer.
            link.connection.prepare_threshold = None
            _keep_odd_dates_as_text(link.connection.adapters)

    def begin(self, link: Link, timeout: float, streaming: bool) -> None:
        link.execute("BEGIN READ ONLY")
        # Once a query has run, the transaction cannot be made writable.
        link.execute(
            "SELECT set_config('statement_timeout', %s, true),"
            " set_config('standard_conforming_strings', 'on', true),"
            " set_config('cursor_tuple_fraction', '1', true)",
            str(max(ceil(timeout * 1000), 1)),
        )

    def unsafe_functions(self, link: Link, called: set[str], query: exp.Expr) -> list[str]:
        fields = {column.name.lower() for column in query.find_all(exp.Column) if column.table}
        fields |= {dot.name.lower() for dot in query.find_all(exp.Dot)}
        rows = link.execute(_VOLATILE, list(called), list(fields), _HARMLESS_THOUGH_VOLATILE)
        return [name for (name,) in rows]

    def start(self, link: Link, sql: str, wanted: int | None) -> Iterator[Row]:
        cursor = link.cursor = link.connection.cursor()
        # Asking for binary results makes psycopg use the protocol that takes one statement only.
        options = {"binary": True} if hasattr(link.connection, "adapters") else {}
        link.connection.cursor().execute(f"DECLARE rosesql NO SCROLL CURSOR FOR {sql}", **options)
        size = min(wanted or FETCH_ROWS, FETCH_ROWS)
        while True:
            cursor.execute(f"FETCH {size} FROM rosesql")
            rows = cursor.fetchall()
            if any(column[1] == _BYTEA for column in cursor.description):
                rows = [[bytes(c) if isinstance(c, memoryview) else c for c in r] for r in rows]
            yield from rows
            if len(rows) < size:
                return

    def end(self, link: Link) -> None:
        link.execute("ROLLBACK")

    def interrupt(self, link: Link) -> None:
        getattr(link.connection, "cancel_safe", link.connection.cancel)()

    def explain(self, link: Link, error: Exception) -> tuple[Failure, str]:
        code = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None)
        # The later lines quote the statement as it was sent, inside DECLARE.
        words = str(error).partition("\n")[0]
        if getattr(link.connection, "closed", False):
            return Failure.LOST, words
        if code == "57014" and "timeout" in words:
            return Failure.TIMED_OUT, words
        return Failure.WROTE if code == "25006" else Failure.REJECTED, words

    def listing(self, link: Link) -> Listing:
        # On a wide catalog, compiling these queries would take longer than running them.
        link.execute("SELECT set_config(name, 'off', true) FROM pg_settings WHERE name = 'jit'")
        return Listing(
            [ListedTable(*row) for row in link.execute(_TABLES)],
            [ListedColumn(*row) for row in link.execute(_COLUMNS)],
            [
                ListedKey((schema, table), tuple(own), to and (to_schema, to), tuple(theirs))
                for schema, table, own, to_schema, to, theirs in link.execute(_KEYS)
            ],
            [tuple(row) for row in link.execute(_CHECKS)],
        )

    def view_definitions(self, link: Link) -> list[Row]:
        return link.execute(_VIEWS)

    def functions(self, link: Link) -> list[Row]:
        return link.execute(_FUNCTIONS)

    def notes(self, link: Link) -> tuple[str, ...]:
        [(is_superuser,)] = link.execute("SELECT current_setting('is_superuser') = 'on'")
        return powerful_account("is a superuser") if is_superuser else ()

    def fingerprint(self, link: Link) -> str:
        [(digest, is_standby)] = link.execute(_FINGERPRINT)
        # A standby keeps no write counters. Others are not asked, as hosted ones may refuse.
        replayed = link.execute("SELECT pg_last_wal_replay_lsn()")[0][0] if is_standby else ""
        return f"{digest}{replayed}"


def _keep_odd_dates_as_text(adapters: Any) -> None:
    """Python has no date for 'infinity' or for 44 BC, and psycopg would fail the whole query."""
    from psycopg import DataError
    from psycopg.pq import Format

    for name in ("date", "timestamp", "timestamptz"):
        strict: Any = adapters.get_loader(adapters.types[name].oid, Format.TEXT)
        adapters.register_loader(name, _lenient(strict, DataError))


def _lenient(strict: Any, failure: type[Exception]) -> type:
    from psycopg.adapt import Loader

    class Lenient(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._strict = strict(oid, context)

        def load(self, data: Any) -> Any:
            try:
                return self._strict.load(data)
            except failure:
                return bytes(data).decode()

    return Lenient
