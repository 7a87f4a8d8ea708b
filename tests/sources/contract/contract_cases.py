"""Loads the cases. Each file has lists under `all` and under the names of dialects and engines."""

import tomllib
from pathlib import Path

from scratch import ALL_ENGINES, DIALECTS


def load(name):
    return tomllib.loads((Path(__file__).parent / "cases" / f"{name}.toml").read_text())


def for_engine(section, engine):
    names = dict.fromkeys(("all", DIALECTS[engine], engine))
    return [case for name in names for case in section.get(name, ())]


def cases(section, engines=ALL_ENGINES):
    return [(engine, case) for engine in engines for case in for_engine(section, engine)]


def numbers(digits):
    """A FROM clause of 10 ** digits rows."""
    return ", ".join(f"digits AS d{place}" for place in range(digits))


SHOP = load("shop")
SERVERS = ("postgres", "mariadb", "mysql", "trino")
ENDLESS = f"SELECT MAX({' + '.join(f'd{place}.n' for place in range(12))}) FROM {numbers(12)}"
