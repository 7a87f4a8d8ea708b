"""Loads the cases. Each file has lists under `all` and under the names of engines."""

import tomllib
from pathlib import Path

from scratch import ENGINES


def load(name):
    return tomllib.loads((Path(__file__).parent / "cases" / f"{name}.toml").read_text())


def for_engine(section, engine):
    return [*section.get("all", ()), *section.get(engine, ())]


def cases(section, engines=ENGINES):
    return [(engine, case) for engine in engines for case in for_engine(section, engine)]


def numbers(digits):
    """A FROM clause of 10 ** digits rows."""
    return ", ".join(f"digits AS d{place}" for place in range(digits))


SHOP = load("shop")
SERVERS = ("postgres", "mariadb", "trino")
ENDLESS = f"SELECT MAX({' + '.join(f'd{place}.n' for place in range(12))}) FROM {numbers(12)}"
