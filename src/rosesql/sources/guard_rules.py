"""The functions that each engine's queries may not call."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    forbidden: re.Pattern[str]
    """Functions that reach files, the network or the server's controls, or that run text as SQL."""
    table_functions: re.Pattern[str] | None = None
    """If given, the only functions that may stand in FROM."""
    only_known_functions: bool = False
    """For an engine that cannot be asked which of its functions have effects."""


def _any_of(names: str) -> re.Pattern[str]:
    return re.compile("|".join(name.replace("*", ".*") for name in names.split()))


_SQLITE = "load_extension readfile writefile edit fts3_tokenizer fsdir zipfile"
_DUCKDB = (
    "read_* *_scan glob sniff_csv getenv nextval setseed sleep_ms pg_sleep write_log *checkpoint "
    "query query_table json_execute_serialized_sql json_serialize_plan which_secret duckdb_secrets "
    "current_setting"
)
_POSTGRES = (
    "pg_(?!(typeof|size_pretty|column_size|relation_size|total_relation_size)$)* lo_* loread "
    "lowrite dblink* *_to_xml* set_config nextval setval setseed txid_current ts_stat ts_rewrite "
    "crosstab* connectby xpath_table http http_* brin_* gin_clean_pending_list"
)
_MYSQL = (
    "load_file sleep benchmark get_lock release_lock release_all_locks nextval setval "
    "last_insert_id *_pos_wait *_gtid_wait wait_* sys_* service_* keyring_* audit_* spider_* "
    "group_replication_* asynchronous_connection_* version_tokens_*"
)
_TRINO = "table ai_*"
_ELSEWHERE = (
    "*reflect java_method openrowset openquery opendatasource external_query system\\$* "
    "to_file identifier"
)
_ROW_MAKERS = "unnest explode *generate_series"

RULES = {
    "sqlite": Rules(_any_of(_SQLITE)),
    "duckdb": Rules(
        _any_of(_DUCKDB),
        _any_of(
            f"{_ROW_MAKERS} range repeat json_each json_tree "
            "duckdb_tables duckdb_views duckdb_columns duckdb_constraints"
        ),
    ),
    "postgres": Rules(_any_of(_POSTGRES)),
    "mysql": Rules(_any_of(_MYSQL)),
    "trino": Rules(_any_of(_TRINO)),
}
OTHER_ENGINES = Rules(
    _any_of(" ".join((_SQLITE, _DUCKDB, _POSTGRES, _MYSQL, _TRINO, _ELSEWHERE))),
    _any_of(_ROW_MAKERS),
    only_known_functions=True,
)
