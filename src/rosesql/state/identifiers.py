"""Quotes a name only where it must be, so that the SQL stays easy to read."""

import re

from sqlglot import Dialect, exp

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Reserved in SQLite or in the standard, though sqlglot does not count them as keywords.
_RESERVED = frozenset(
    "add cast check deferrable foreign group nothing order primary raise to transaction".split()
)
_RESERVED_BEYOND_SQLITE = frozenset(
    """analyse array asymmetric authorization binary both concurrently current_catalog
    current_role current_schema current_user do freeze initially leading localtime localtimestamp
    only placing session_user symmetric system_user trailing user variadic verbose collation
    at by lambda pivot_longer pivot_wider unpack conversion delete_domain_id do_domain_ids
    ignore_domain_ids master_demote_to_replica master_demote_to_slave page_checksum parse_vcol_expr
    portion ref_system_id stats_auto_recalc stats_persistent stats_sample_pages to_date vector
    sql_buffer_result sql_cache sql_no_cache""".split()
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
