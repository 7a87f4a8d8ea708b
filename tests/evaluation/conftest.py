import json

import pytest

_SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, total REAL);
INSERT INTO customers VALUES (1, 'Ada', 'Oslo'), (2, 'Bo', 'Oslo'), (3, 'Cy', 'Lima');
INSERT INTO orders VALUES (1, 1, 0.1), (2, 1, 0.2), (3, 3, NULL);
"""


@pytest.fixture
def databases(make_database, tmp_path):
    """A folder that holds the same small database as `shop` and as `branch`."""
    folder = tmp_path / "databases"
    for name in ("shop", "branch"):
        (folder / name).mkdir(parents=True)
        make_database(_SHOP).rename(folder / name / f"{name}.sqlite")
    return folder


@pytest.fixture
def write_set(tmp_path):
    """Writes a SParC file. A dialogue is a database, then (utterance, query[, type]) a turn."""

    def write(*dialogues):
        fields = ("utterance", "query", "type")
        entries = [
            {
                "database_id": name,
                "interaction": [dict(zip(fields, t, strict=False)) for t in turns],
            }
            for name, *turns in dialogues
        ]
        path = tmp_path / "set.json"
        path.write_text(json.dumps(entries))
        return path

    return write
