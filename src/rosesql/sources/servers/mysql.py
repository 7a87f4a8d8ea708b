"""MySQL and MariaDB."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta
from hashlib import sha256
from importlib import import_module
from itertools import groupby
from math import ceil
from typing import Any
from uuid import uuid4

from sqlglot import exp

from rosesql.errors import SourceError
from rosesql.sources.servers.adapter import (
    Adapter,
    Failure,
    Link,
    Row,
    fetched,
    powerful_account,
    unsupported,
)
from rosesql.sources.servers.listing import ListedColumn, ListedKey, ListedTable, Listing

_TABLES = """
SELECT table_schema, table_name, table_type = 'VIEW',
    IF(table_type = 'VIEW', '', table_comment), TRUE
FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_type <> 'SEQUENCE' ORDER BY table_name"""
_COLUMNS = """
SELECT table_schema, table_name, column_name, column_type, is_nullable = 'YES', column_comment,
    generation_expression
FROM information_schema.columns
WHERE table_schema = DATABASE() AND FIND_IN_SET('select', privileges)
ORDER BY table_name, ordinal_position"""
_KEYS = """
SELECT table_schema, table_name, constraint_name, referenced_table_schema, referenced_table_name,
    column_name, referenced_column_name
FROM information_schema.key_column_usage
WHERE table_schema = DATABASE()
    AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)
ORDER BY table_name, constraint_name, ordinal_position"""
# MariaDB names a check within its table, and MySQL within its schema.
_CHECKS = """
SELECT table_schema, table_name, check_clause
FROM information_schema.table_constraints NATURAL JOIN information_schema.check_constraints
WHERE table_schema = DATABASE() AND constraint_type = 'CHECK' ORDER BY 2, 3"""
_VIEWS = """
SELECT table_schema, table_name, view_definition FROM information_schema.views
WHERE table_schema = DATABASE()"""
_WRITE_TIMES = """
SELECT table_name, create_time, update_time, table_comment,
    GREATEST(create_time, COALESCE(update_time, create_time)) > NOW() - INTERVAL 2 SECOND
FROM information_schema.tables WHERE table_schema = DATABASE() ORDER BY table_name"""
_ROUTINES = """
SELECT routine_name FROM information_schema.routines
WHERE routine_type = 'FUNCTION' AND routine_schema IN (DATABASE(){})
    AND sql_data_access NOT IN ('NO SQL', 'READS SQL DATA')"""
_FUNCTIONS = """
SELECT routine_name, routine_definition FROM information_schema.routines
WHERE routine_schema NOT IN ('sys', 'mysql')"""
_FAILURES = {
    **dict.fromkeys((1290, 1792), Failure.WROTE),
    **dict.fromkeys((1969, 3024), Failure.TIMED_OUT),
    **dict.fromkeys((0, 1053, 1927, 2003, 2006, 2013, 2055, 4031), Failure.LOST),
}
_TIME, _BIT = 11, 16
_NO_LIMIT = 2**64 - 1
_DEEPEST = 2**32 - 1
_LONGEST_LIST = 2**30
_OLDEST = (8, 0, 17)  # The first with CAST AS DOUBLE. MariaDB's numbers begin at 10.
# These speak the protocol, but have an SQL of their own.
_OTHER_ENGINES = re.compile("TiDB|StarRocks|Doris|SingleStore|MemSQL|ClickHouse|OceanBase", re.I)


class MySQL(Adapter):
    dialect = "mysql"

    def prepare(self, link: Link) -> None:
        [(link.state["id"], version, maker, database)] = link.execute(
            "SELECT CONNECTION_ID(), VERSION(), @@version_comment, DATABASE()"
        )
        _check_engine(version, maker or "")
        if database is None:
            raise SourceError(f"{link.address.location} names no database. End it with /NAME.")
        link.state["is_mariadb"] = "mariadb" in version.lower()
        link.connection.rollback()
        # For the session: DDL would commit a read-only transaction, and then run.
        link.execute("SET SESSION TRANSACTION READ ONLY")
        # Other modes change what quotes and backslashes mean, and the guard would misread them.
        link.execute(
            "SET SESSION net_write_timeout = 600, sql_mode = CONCAT('NO_UNSIGNED_SUBTRACTION', "
            "IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), ',ONLY_FULL_GROUP_BY', ''))"
        )
        # MySQL would cut a joined list at 1,024 bytes, with a mere warning.
        link.execute(f"SET SESSION group_concat_max_len = {_LONGEST_LIST}")
        if link.state["is_mariadb"]:
            # At this limit MariaDB returns the rows so far, with a mere warning.
            link.execute(f"SET SESSION max_recursive_iterations = {_DEEPEST}")
        else:
            link.execute(f"SET SESSION cte_max_recursion_depth = {_DEEPEST}")
            link.execute("SET SESSION information_schema_stats_expiry = 0")

    def begin(self, link: Link, timeout: float, streaming: bool) -> None:
        # The server's clock covers a whole result, so a stream is timed by rosesql alone.
        milliseconds = 0 if streaming else max(ceil(timeout * 1000), 1)
        deadline = f"max_execution_time = {milliseconds}"
        if link.state["is_mariadb"]:
            deadline = f"max_statement_time = {milliseconds / 1000}"
        link.execute(f"SET SESSION {deadline}, sql_select_limit = {_NO_LIMIT}")
        link.execute("START TRANSACTION READ ONLY")

    def unsafe_functions(self, link: Link, called: set[str], query: exp.Expr) -> list[str]:
        if not called:
            return []
        schemas = [dot.this.name for dot in query.find_all(exp.Dot)]
        rows = link.execute(_ROUTINES.format(", %s" * len(schemas)), *schemas)
        return [name for (name,) in rows if name.lower() in called]

    def start(self, link: Link, sql: str, wanted: int | None) -> Iterator[Row]:
        link.execute(f"SET SESSION sql_select_limit = {min(wanted or _NO_LIMIT, _NO_LIMIT)}")
        cursor = link.cursor = _unbuffered_cursor(link.connection)
        cursor.execute(sql)
        link.state["is_unread"] = True
        types = [column[1] for column in cursor.description or ()]
        is_plain = {_TIME, _BIT}.isdisjoint(types)
        for number, row in enumerate(fetched(cursor, wanted), 1):
            # An explicit LIMIT overrides sql_select_limit, so the end has to be seen.
            if number == wanted and cursor.rownumber == wanted and cursor.fetchone() is None:
                link.state["is_unread"] = False
            yield row if is_plain else list(map(_typed, row, types))
        link.state["is_unread"] = False

    def end(self, link: Link) -> None:
        if link.state.pop("is_unread", False):
            # Closing a cursor reads all the rows that are left.
            self.interrupt(link)
            with suppress(Exception):
                link.cursor.close()
        super().end(link)
        link.connection.rollback()

    def interrupt(self, link: Link) -> None:
        other = Link(link.address)
        with closing(other.connection):
            other.execute(f"KILL QUERY {link.state['id']:d}")

    def explain(self, link: Link, error: Exception) -> tuple[Failure, str]:
        code, *words = error.args or (None,)
        if not isinstance(code, int):
            return Failure.REJECTED, str(error)
        return _FAILURES.get(code, Failure.REJECTED), " ".join(map(str, words)) or "it is closed"

    def listing(self, link: Link) -> Listing:
        listing = Listing([ListedTable(*row) for row in link.execute(_TABLES)])
        for row in link.execute(_COLUMNS):
            listing.columns.append(ListedColumn(*row)._replace(choices=_choices(row[3])))
        for (schema, table, _, to_schema, to), rows in groupby(
            link.execute(_KEYS), lambda row: row[:5]
        ):
            own, theirs = zip(*(row[5:] for row in rows), strict=True)
            listing.keys.append(ListedKey((schema, table), own, to and (to_schema, to), theirs))
        # MySQL escapes the quotes.
        listing.checks = [(s, t, c.replace("\\'", "'")) for s, t, c in link.execute(_CHECKS)]
        return listing

    def view_definitions(self, link: Link) -> list[Row]:
        return link.execute(_VIEWS)

    def functions(self, link: Link) -> list[Row]:
        return link.execute(_FUNCTIONS)

    def notes(self, link: Link) -> tuple[str, ...]:
        grants = "\n".join(grant for (grant,) in link.execute("SHOW GRANTS"))
        is_superuser = re.search(r"\b(ALL PRIVILEGES|SUPER|FILE)\b.* ON \*\.\*", grants)
        return powerful_account("is a superuser, or can reach files") if is_superuser else ()

    def fingerprint(self, link: Link) -> str:
        tables = link.execute(_WRITE_TIMES)
        if any(is_fresh for *_, is_fresh in tables):
            return uuid4().hex  # Times are kept to the second, which may not be over.
        return sha256(repr((tables, link.execute(_VIEWS))).encode()).hexdigest()


def _check_engine(version: str, maker: str) -> None:
    if other := _OTHER_ENGINES.search(f"{version} {maker}"):
        raise unsupported(other[0])
    if tuple(map(int, re.findall(r"\d+", version)[:3])) < _OLDEST:
        raise unsupported(f"MySQL {version}, which is older than {'.'.join(map(str, _OLDEST))}")


def _unbuffered_cursor(connection: Any) -> Any:
    driver = type(connection).__module__.partition(".")[0]
    if driver in ("pymysql", "MySQLdb"):
        return connection.cursor(import_module(f"{driver}.cursors").SSCursor)
    return connection.cursor(buffered=False)


def _typed(cell: Any, type_code: int) -> Any:
    if type_code == _BIT and isinstance(cell, bytes):
        return int.from_bytes(cell)
    if isinstance(cell, timedelta) and cell.days == 0:
        return (datetime.min + cell).time()
    return cell


def _choices(column_type: str) -> list[str]:
    quoted = re.findall(r"'((?:[^']|'')*)'", column_type) if column_type[:5] == "enum(" else []
    return [choice.replace("''", "'").replace("\\\\", "\\") for choice in quoted]
