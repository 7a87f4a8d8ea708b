"""Real database servers on loopback, each started at most once for a test run.

ROSESQL_TEST_POSTGRES may give the administrator's URL of one that is running already, and likewise
_MARIADB, _MYSQL, _TRINO and _MONGODB. ROSESQL_TEST_MYSQL_PREFIX, and the same for the last two, is
the conda prefix of that server. `python tests/servers.py [NAME...]` starts them, prints those
variables, and waits.
"""

import atexit
import getpass
import hashlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from glob import glob
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trustme

PASSWORD = "scratch-Pw7"
TRINO_TLS = {}
"""The `port` and the `authority` file, once this process has started Trino."""
_START_SECONDS = 240
_TOOLS = Path(__file__).parents[1] / ".ci" / "tools"


def server_url(engine):
    """The administrator's URL. Skips where the server is absent, unless it is required."""
    if url := os.environ.get(f"ROSESQL_TEST_{engine.upper()}") or _started(engine):
        return url
    reason = f"no {engine} server is installed; .ci/install-servers installs it"
    if os.environ.get("ROSESQL_TEST_SERVERS") == "1":
        pytest.fail(reason)
    return pytest.skip(reason)


def connect(engine, url):
    """A connection of the plain driver, which commits every statement."""
    parts = urlsplit(url)
    place = {"host": parts.hostname, "port": parts.port, "user": parts.username}
    path = parts.path.strip("/")
    if engine == "postgres":
        import psycopg

        return psycopg.connect(url, autocommit=True)
    if engine in ("mariadb", "mysql"):
        import pymysql

        password = parts.password or ""
        return pymysql.connect(**place, password=password, database=path or None, autocommit=True)
    import trino

    catalog, _, schema = path.partition("/")
    return trino.dbapi.connect(**place, catalog=catalog, schema=schema or None)


@cache
def _started(engine):
    folder = Path(tempfile.mkdtemp(prefix=f"rosesql-{engine}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    plan = _PLANS[engine](folder, free_port())
    if plan is None:
        return None
    command, url, user, stop = plan
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, user=user)
    atexit.register(process.wait)
    atexit.register(process.send_signal, stop)
    end = time.monotonic() + _START_SECONDS
    while not _answers(engine, url):
        if process.poll() is not None or time.monotonic() > end:
            pytest.fail(f"{engine} did not start:\n{(folder / 'log').read_text()[-3000:]}")
        time.sleep(0.5)
    return url


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def _answers(engine, url):
    if engine == "mongodb":
        return _mongodb_answers(url)
    try:
        connection = connect(engine, url)
        cursor = connection.cursor()
        # Trino answers SELECT 1 before it has a node to run real queries on.
        cursor.execute("SELECT COUNT(*) FROM " + _PROBES.get(engine, "information_schema.schemata"))
        cursor.fetchall()
        connection.close()
    except Exception:
        return False
    return True


_PROBES = {"trino": "tpch.tiny.region"}


def _program(name, *folders):
    return shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))


def _owner(folder):
    """The servers refuse to run as root."""
    if os.geteuid():
        return None
    os.chown(folder, pwd.getpwnam("nobody").pw_uid, -1)
    return "nobody"


def _postgres(folder, port):
    initdb = _program("initdb", *sorted(glob("/usr/lib/postgresql/*/bin"), reverse=True))
    if not initdb:
        return None
    user, data = _owner(folder), folder / "data"
    (folder / "password").write_text(PASSWORD)
    options = "-U postgres -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync".split()
    subprocess.run([initdb, data, *options], check=True, capture_output=True, cwd=folder, user=user)
    command = [Path(initdb).with_name("postgres"), "-D", data, "-F", "-k", folder]
    command += ["-h", "127.0.0.1", "-p", str(port)]
    url = f"postgresql://postgres:{PASSWORD}@127.0.0.1:{port}/postgres"
    return command, url, user, signal.SIGQUIT


def _mariadb(folder, port):
    server, install = _program("mariadbd", "/usr/sbin"), _program("mariadb-install-db")
    if not (server and install):
        return None
    user = _owner(folder)
    common = ["--no-defaults", f"--datadir={folder / 'data'}", "--skip-name-resolve"]
    subprocess.run(
        [install, *common, "--skip-test-db"], check=True, capture_output=True, cwd=folder, user=user
    )
    (folder / "init.sql").write_text(
        f"GRANT ALL ON *.* TO admin@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
    )
    command = [server, *common, "--bind-address=127.0.0.1", f"--port={port}"]
    command += [f"--socket={folder / 'socket'}", f"--init-file={folder / 'init.sql'}"]
    command += ["--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0"]
    return command, f"mariadb://admin:{PASSWORD}@127.0.0.1:{port}/", user, signal.SIGKILL


def _prefix(engine):
    return Path(os.environ.get(f"ROSESQL_TEST_{engine.upper()}_PREFIX", _TOOLS / engine)).resolve()


def _mysql(folder, port):
    if not (server := _prefix("mysql") / "bin" / "mysqld").is_file():
        return None
    common = [server, "--no-defaults", f"--datadir={folder / 'data'}", "--skip-name-resolve"]
    common += [f"--user={getpass.getuser()}", "--skip-log-bin", "--innodb-doublewrite=OFF"]
    common += ["--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0"]
    subprocess.run([*common, "--initialize-insecure"], check=True, capture_output=True, cwd=folder)
    (folder / "init.sql").write_text(
        f"CREATE USER admin@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        "GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;\n"
    )
    command = [*common, "--bind-address=127.0.0.1", f"--port={port}", "--mysqlx=OFF"]
    command += [f"--socket={folder / 'socket'}", f"--init-file={folder / 'init.sql'}"]
    return command, f"mysql://admin:{PASSWORD}@127.0.0.1:{port}/", None, signal.SIGKILL


def _trino(folder, port):
    prefix = _prefix("trino")
    home = prefix / "opt" / "trino-server"
    if not home.is_dir():
        return None
    (folder / "etc" / "catalog").mkdir(parents=True)
    (folder / "plugin").mkdir()
    (folder / "plugin" / "passwords").symlink_to(home / "plugin" / "password-authenticators")
    for connector in ("memory", "tpch"):
        (folder / "plugin" / connector).symlink_to(home / "plugin" / connector)
        properties = folder / "etc" / "catalog" / f"{connector}.properties"
        properties.write_text(f"connector.name={connector}\n")
    (folder / "etc" / "config.properties").write_text(
        f"coordinator=true\nnode.environment=test\nnode.id=test\nhttp-server.http.port={port}\n"
        "node.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\nhttp-server.log.enabled=false\n"
        f"discovery.uri=http://127.0.0.1:{port}\ntask.concurrency=2\nweb-ui.enabled=false\n"
        + _trino_over_tls(folder)
    )
    command = [prefix / "bin" / "java", "-Xmx1G", "-XX:TieredStopAtLevel=1", "-XX:+UseG1GC"]
    command += ["-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties"]
    command += ["-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
    return command, f"trino://admin@127.0.0.1:{port}/memory", None, signal.SIGKILL


def _trino_over_tls(folder):
    """Settings for a second port, which wants TLS and a password. The first stays open."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "s.pem")
    salt, rounds = b"scratch", 1000
    digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, rounds)
    (folder / "passwords").write_text(f"admin:{rounds}:{salt.hex()}:{digest.hex()}\n")
    (folder / "etc" / "password-authenticator.properties").write_text(
        "password-authenticator.name=file\nfile.password-file=passwords\n"
    )
    port = free_port()
    TRINO_TLS.update(port=port, authority=folder / "authority.pem")
    return (
        f"http-server.https.enabled=true\nhttp-server.https.port={port}\n"
        "http-server.https.keystore.path=s.pem\nhttp-server.authentication.type=PASSWORD\n"
        "http-server.authentication.allow-insecure-over-http=true\n"
        f"internal-communication.shared-secret={PASSWORD}\n"
    )


def _mongodb(folder, port):
    if not (server := _program("mongod", str(_prefix("mongodb") / "bin"))):
        return None
    command = [server, "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", str(port), "--auth"]
    command += ["--nounixsocket", "--wiredTigerCacheSizeGB", "0.25", "--quiet"]
    command += ["--setParameter", "diagnosticDataCollectionEnabled=false"]
    command += ["--setParameter", "enableTestCommands=1"]
    return command, f"mongodb://admin:{PASSWORD}@127.0.0.1:{port}", None, signal.SIGKILL


def _mongodb_answers(url):
    """A new server lets whoever is on its own machine create the first user."""
    import pymongo

    with pymongo.MongoClient("127.0.0.1", urlsplit(url).port, timeoutMS=5000) as client:
        try:
            client.admin.command("createUser", "admin", pwd=PASSWORD, roles=["root"])
        except pymongo.errors.PyMongoError as error:
            return getattr(error, "code", None) == 13  # An earlier try did create it.
    return True


_PLANS = {
    "postgres": _postgres,
    "mariadb": _mariadb,
    "mysql": _mysql,
    "trino": _trino,
    "mongodb": _mongodb,
}

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    for name in sys.argv[1:] or _PLANS:
        print(f"export ROSESQL_TEST_{name.upper()}={server_url(name)}", flush=True)
    signal.pause()
