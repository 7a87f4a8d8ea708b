import logging
import socket
import socketserver
import threading
import traceback
from contextlib import contextmanager, suppress
from select import select
from urllib.parse import quote, urlsplit

import pytest
from contract_cases import SERVERS

from rosesql.errors import DeadlineError, QueryError, SourceError

sqlalchemy = pytest.importorskip("sqlalchemy")

SECRET = "s3cr@t/+ word"
DRIVERS = {"postgres": "postgresql+psycopg", "mysql": "mysql+pymysql", "trino": "trino"}
READER = {
    "postgres": (
        ["CREATE USER {user} PASSWORD '{secret}'", "GRANT SELECT (name) ON staff TO {user}"],
        ["DROP OWNED BY {user}", "DROP USER {user}"],
    ),
    "mysql": (
        ["CREATE USER {user} IDENTIFIED BY '{secret}'", "GRANT SELECT (name) ON staff TO {user}"],
        ["DROP USER {user}"],
    ),
}


class Relay(socketserver.ThreadingTCPServer):
    """Stands between rosesql and a server, as a network that can fail."""

    daemon_threads = True
    is_down = is_frozen = False

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), None)
        self._port = urlsplit(url).port
        self.url = url.replace(f":{self._port}/", f":{self.server_address[1]}/")

    def finish_request(self, near, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as far:
            while ready := select([near, far], [], [])[0]:
                if not (data := ready[0].recv(65536)) or self.is_down:
                    return
                if not self.is_frozen:
                    (far if ready[0] is near else near).sendall(data)


@pytest.fixture
def relay(shop):
    with Relay(shop.url) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,)).start()
        yield relay
        relay.shutdown()


def signed_in(url, credentials, query=""):
    parts = urlsplit(url)
    return parts._replace(netloc=f"{credentials}@127.0.0.1:{parts.port}", query=query).geturl()


@contextmanager
def callers_engine(url):
    engine = sqlalchemy.create_engine(url)
    yield engine
    engine.dispose()


@pytest.mark.parametrize("engine", SERVERS)
def test_a_dropped_connection_is_reported_and_the_next_query_reconnects(relay, opened):
    source = opened(relay.url)
    relay.is_down = True
    for message in ("was lost", "Cannot connect"):
        with pytest.raises(SourceError, match=message) as error:
            source.run("SELECT 1", 1)
        assert not isinstance(error.value, QueryError)
    relay.is_down = False
    assert source.run("SELECT COUNT(*) FROM staff", 1).rows == [[2]]


@pytest.mark.parametrize("engine", ["postgres", "mariadb"])
def test_a_silent_server_does_not_outlast_the_deadline(relay, opened):
    source = opened(relay.url, 1)
    relay.is_frozen = True
    with pytest.raises(DeadlineError):
        source.run("SELECT 1", 1)
    relay.is_frozen = False
    assert source.run("SELECT 1", 1).rows == [[1]]


@pytest.mark.parametrize("engine", SERVERS)
@pytest.mark.parametrize(
    ("credentials", "query"),
    [
        (f"ann:{quote(SECRET, safe='')}", ""),
        (f"ann:{SECRET}", ""),
        ("ann:at@s3cr", ""),
        ("ann", f"password={quote(SECRET)}&access_token={quote(SECRET)}"),
    ],
)
def test_no_error_or_log_holds_the_password(shop, opened, credentials, query, caplog):
    with caplog.at_level(logging.DEBUG), pytest.raises(SourceError) as error:
        opened(signed_in(shop.url, credentials, query))
    shown = "".join(traceback.format_exception(error.value)) + caplog.text
    assert "s3cr" not in shown
    assert "t/+" not in shown
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("engine", ["postgres", "mariadb", "mysql"])
def test_an_account_that_only_reads(shop, source, opened):
    assert "superuser" in source.notes[0]
    create, drop = (
        [sql.format(user=shop.name, secret=SECRET) for sql in part] for part in READER[shop.dialect]
    )
    shop.execute(*create)
    try:
        secret = quote(SECRET, safe="")
        for login in ((f"{shop.name}:{secret}", ""), (shop.name, f"password={secret}")):
            reader = opened(signed_in(shop.url, *login))
            assert reader.notes == ()
            assert [[c.name for c in t.columns] for t in reader.catalog().tables] == [["name"]]
            assert reader.location == signed_in(shop.url, shop.name)
            assert "s3cr" not in repr(vars(reader))
            reader.close()
    finally:
        shop.execute(*drop)


@pytest.mark.parametrize("engine", SERVERS)
def test_a_callers_engine_is_left_as_it_was(empty, opened):
    with callers_engine(f"{DRIVERS[empty.dialect]}://{empty.url.partition('://')[2]}") as own:
        with own.begin() as connection:
            connection.exec_driver_sql("CREATE TABLE t (a INTEGER)")
            pooled = connection.connection.dbapi_connection
        source = opened(own)
        assert source.run("SELECT COUNT(*) FROM t", 1).rows == [[0]]
        source.close()
        with own.begin() as connection:
            assert connection.connection.dbapi_connection is pooled
            connection.exec_driver_sql("INSERT INTO t VALUES (1)")
    assert empty.execute("SELECT a FROM t") == [[1]]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_an_engine_over_a_file(shop, opened):
    with callers_engine(f"sqlite:///{shop.url}") as own:
        assert opened(own).run("SELECT COUNT(*) FROM staff", 1).rows == [[2]]
    with callers_engine("sqlite://") as own, pytest.raises(SourceError, match="in memory"):
        opened(own)
