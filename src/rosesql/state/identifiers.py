"""Quotes a name only where it must be, so that the SQL stays easy to read."""

import re

from sqlglot import Dialect, exp

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Reserved in SQLite or in the standard, though sqlglot does not count them as keywords.
_RESERVED = frozenset(
    "add cast check deferrable foreign group nothing order primary raise to transaction".split()
)
_RESERVED_BEYOND_SQLITE = frozenset(
    """analyse array asymmetric at authorization binary both by collation concurrently conversion
    current_catalog current_role current_schema current_user delete_domain_id do do_domain_ids
    freeze ignore_domain_ids initially lambda leading localtime localtimestamp manual
    master_demote_to_replica master_demote_to_slave only page_checksum parallel parse_vcol_expr
    pivot_longer pivot_wider placing portion ref_system_id session_user similar sql_buffer_result
    sql_cache sql_no_cache stats_auto_recalc stats_persistent stats_sample_pages symmetric
    system_user to_date trailing unpack user variadic vector verbose""".split()
)
# Keywords to sqlglot, which every engine takes as a column's name.
_HARMLESS = frozenset("date datetime number text time timestamp year".split())


def needs_quotes(name: str, dialect: str) -> bool:
    rules = Dialect.get_or_raise(dialect)
    if dialect != "sqlite" and (
        rules.case_sensitive(name) or name.lower() in _RESERVED_BEYOND_SQLITE
    ):
        return True
    keywords = rules.tokenizer_class.KEYWORDS
    is_keyword = name.upper() in keywords and name.lower() not in _HARMLESS
    return is_keyword or name.lower() in _RESERVED or not _PLAIN.fullmatch(name)


def identifier(name: str, dialect: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=needs_quotes(name, dialect))
