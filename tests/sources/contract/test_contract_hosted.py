"""Servers as they are run for others: over TLS, with parts withheld, or only alike in protocol."""

from urllib.parse import quote, urlsplit

import certifi
import pytest
from servers import PASSWORD, TRINO_TLS

from rosesql.errors import SourceError
from rosesql.sources.servers.adapter import Link


@pytest.fixture
def over_tls(shop):
    if not TRINO_TLS:
        pytest.skip("the Trino that was named has no known port for TLS")

    def url(query, password=PASSWORD):
        query = query.format(quote(str(TRINO_TLS["authority"])))
        netloc = f"admin:{password}@127.0.0.1:{TRINO_TLS['port']}"
        return urlsplit(shop.url)._replace(netloc=netloc, query=query).geturl()

    return url


@pytest.mark.parametrize("engine", ["trino"])
@pytest.mark.parametrize("query", ["verify={}", 'http_scheme=https&verify="{}"'])
def test_a_password_reaches_trino_over_tls_on_any_port(over_tls, opened, query, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certifi.where())
    assert opened(over_tls(query)).run("SELECT COUNT(*) FROM staff", 1).rows == [[2]]


@pytest.mark.parametrize("engine", ["trino"])
@pytest.mark.parametrize(
    ("query", "password", "message"),
    [
        ("verify={}", "not-the-one", "401"),
        ("", PASSWORD, "certificate verify failed"),
        ("http_scheme=http", PASSWORD, "TLS"),
        ("http_scheme=ftp", PASSWORD, "neither http nor https"),
    ],
)
def test_trino_is_not_reached_unsafely(over_tls, opened, query, password, message):
    with pytest.raises(SourceError, match=message) as error:
        opened(over_tls(query, password))
    assert password not in str(error.value)


def stand_in(database, *functions):
    """Functions that come before PostgreSQL's own of those names."""
    database.execute(
        f"ALTER DATABASE {database.name} SET search_path = public, pg_catalog",
        *(f"CREATE FUNCTION {function} LANGUAGE sql" for function in functions),
    )


@pytest.mark.parametrize("engine", ["postgres"])
@pytest.mark.parametrize("is_standby", [False, True])
def test_a_server_that_withholds_its_log_position_still_answers(empty, opened, is_standby):
    stand_in(
        empty,
        f"pg_is_in_recovery() RETURNS boolean AS 'SELECT {is_standby}'",
        "pg_last_wal_replay_lsn() RETURNS integer AS 'SELECT 1 / 0'",
    )
    source = opened(empty.url)
    assert (source.fingerprint() is None) is is_standby
    assert source.run("SELECT 1", 1).rows == [[1]]


@pytest.mark.parametrize("engine", ["postgres"])
def test_another_engine_behind_postgresqls_protocol_is_refused_by_name(empty, opened):
    stand_in(empty, "version() RETURNS text AS $$SELECT 'PostgreSQL 8.0.2, Redshift 1.0'$$")
    with pytest.raises(SourceError, match="Cannot open Redshift"):
        opened(empty.url)


@pytest.mark.parametrize("engine", ["mysql"])
@pytest.mark.parametrize(
    ("version", "name"), [("8.0.11-TiDB-v8.5.0", "TiDB"), ("5.7.44-log", r"MySQL 5\.7")]
)
def test_so_is_one_behind_mysqls(shop, opened, monkeypatch, version, name):
    execute = Link.execute
    monkeypatch.setattr(
        Link, "execute", lambda link, sql: execute(link, sql.replace("VERSION()", f"'{version}'"))
    )
    with pytest.raises(SourceError, match=f"Cannot open {name}"):
        opened(shop.url)
