from contextlib import closing
from datetime import datetime
from decimal import Decimal
from uuid import UUID

import pytest
from bson import DBRef, Decimal128, ObjectId, Regex
from mongo_data import scratch, url_of

from rosesql.errors import QueryError, SourceError
from rosesql.sources import open_source
from rosesql.sources.mongodb import survey

X, Y, Z = (ObjectId(digit * 24) for digit in "123")
KEY = UUID(int=7)
DAY = datetime(2024, 3, 1)

# The documents of `things`, and then each table's columns and rows.
LAYOUTS = {
    "nested fields": (
        [{"_id": 1, "address": {"city": "Oslo", "geo": {"lat": 1.5}}}, {"_id": 2}],
        {"things": ("id address_city address_geo_lat", [[1, "Oslo", 1.5], [2, None, None]])},
    ),
    "arrays in arrays": (
        [{"_id": 1, "items": [{"sku": "a", "tags": ["x", "y"]}, {"sku": "b", "tags": []}]}],
        {
            "thing_items": ("thing_id sku position", [[1, "a", 0], [1, "b", 1]]),
            "thing_item_tags": (
                "thing_id thing_item_position tag position",
                [[1, 0, "x", 0], [1, 0, "y", 1]],
            ),
        },
    ),
    "an array of arrays": (
        [{"_id": 1, "rows": [[5], [6]]}],
        {
            "thing_row_values": (
                "thing_id thing_row_position value position",
                [[1, 0, 5, 0], [1, 1, 6, 0]],
            )
        },
    ),
    "sometimes an array": (
        [{"_id": 1, "tags": "x"}, {"_id": 2, "tags": ["y"]}, {"_id": 3, "tags": None}],
        {"thing_tags": ("thing_id tag position", [[1, "x", 0], [2, "y", 0]])},
    ),
    "sometimes a document": (
        [{"_id": 1, "by": "Ada"}, {"_id": 2, "by": {"name": "Bo"}}],
        {"things": ("id by by_name", [[1, "Ada", None], [2, None, "Bo"]])},
    ),
    "a compound id": (
        [{"_id": {"shop": 1, "no": 2}, "tags": ["x"]}],
        {"thing_tags": ("thing_id_shop thing_id_no tag position", [[1, 2, "x", 0]])},
    ),
    "odd names": (
        [{"_id": 1, "id": 2, "a.b": 3, "a": {"b": 4, "$where": 5}, "a_b": 6, "A_B": 7, "": 8}],
        {"things": ("_id id a.b a_b_2 a_where a_b A_B_3 value", [[1, 2, 3, 4, 5, 6, 7, 8]])},
    ),
    "own types": (
        [{"_id": X, "u": KEY, "d": Decimal128("1.10"), "day": DAY, "b": b"\x01", "ok": True}],
        {
            "things": (
                "id u d day b ok",
                [[str(X), str(KEY), Decimal("1.10"), "2024-03-01", b"\x01", True]],
            )
        },
    ),
    "mixed types": (
        [
            {"_id": 1, "n": 5, "zip": 90210, "at": DAY, "x": 1.5},
            {"_id": 2, "n": "6", "zip": "02134", "at": "2024-04-01", "x": float("nan")},
        ],
        {
            "things": (
                "id n zip at x",
                [[1, 5, "90210", "2024-03-01", 1.5], [2, 6, "02134", "2024-04-01", None]],
            )
        },
    ),
    "only NaN": ([{"_id": 1, "x": float("nan")}], {"things": ("id x", [[1, None]])}),
    "nothing": ([], {"things": ("id", [])}),
}


def opened(database):
    return closing(open_source(url_of(database), 30))


@pytest.mark.parametrize("name", LAYOUTS)
def test_documents_are_laid_out_as_tables(name):
    documents, tables = LAYOUTS[name]
    with opened(scratch(things=documents)) as source:
        for table, (columns, rows) in tables.items():
            result = source.run(f"SELECT * FROM {table}", 10)
            assert (result.columns, result.rows) == (columns.split(), rows)


def test_references_are_proposed_by_names_and_confirmed_by_the_data():
    database = scratch(
        users=[{"_id": X, "friends": [Y]}, {"_id": Y}],
        products=[{"_id": 1}, {"_id": 2}],
        shops=[{"_id": 1}],
        orders=[
            {"_id": Z, "buyer": X, "user_id": str(Y), "by": DBRef("users", X), "shop_id": 9}
            | {"count": 1, "trace": ObjectId(), "items": [{"product": 2}], "product_ids": [1]}
        ],
    )
    with opened(database) as source:
        keys = {(k.table, *k.columns, k.target) for k in source.catalog().foreign_keys}
        joined = source.run("SELECT u.id FROM orders o JOIN users u ON u.id = o.user_id", 9).rows
    assert joined == [[str(Y)]]
    assert keys == {
        ("user_friends", "user_id", "users"),
        ("user_friends", "friend", "users"),
        ("orders", "buyer", "users"),
        ("orders", "user_id", "users"),
        ("orders", "by_id", "users"),
        ("order_items", "order_id", "orders"),
        ("order_items", "product", "products"),
        ("order_product_ids", "order_id", "orders"),
        ("order_product_ids", "product_id", "products"),
    }


def test_a_join_reaches_into_an_array_of_arrays():
    with opened(scratch(things=[{"_id": 1, "rows": [[2]]}, {"_id": 2}])) as source:
        sql = "SELECT id, thing_id FROM things JOIN thing_row_values ON value = id"
        assert source.run(sql, 9).rows == [[2, 1]]


def test_a_type_that_the_sample_missed_is_still_counted(monkeypatch):
    monkeypatch.setattr(survey, "SAMPLED_AT_EACH_END", 2)
    documents = [{"_id": n, "price": 1, "at": DAY, "parts": [{"n": 1}]} for n in range(9)]
    documents[5] |= {"price": "10", "rare": 1, "at": DAY.replace(hour=9), "parts": [{"n": "2"}]}
    with opened(scratch(things=documents)) as source:
        sql = "SELECT SUM(price), MAX(at), SUM(n) FROM things JOIN thing_parts ON thing_id = id"
        assert source.run(sql, 1).rows == [[18, DAY.replace(hour=9), 10]]
        assert not source.catalog()["things"].column("rare")
        assert "Rarer fields are not listed" in source.notes[0]
        assert "things.price (read as numbers" in source.notes[1]


def test_a_join_goes_the_way_that_has_an_index(monkeypatch):
    monkeypatch.setattr(survey, "SAMPLED_AT_EACH_END", 1)
    database = scratch(users=[{"_id": X}], orders=[{"user": X} for _ in range(9)])
    sql = f"SELECT COUNT(*) FROM users JOIN orders ON user = users.id WHERE user = '{X}'"
    with opened(database) as source:
        assert source.native_query(sql)[1].startswith("db.orders.")
        assert "without an index on orders.user" in source.notes[-1]
    name = database.orders.create_index("user")
    with opened(database) as source:
        assert source.native_query(sql)[1].startswith("db.users.")
        assert source.run(sql, 1).rows == [[9]]
    used = database.orders.aggregate([{"$indexStats": {}}, {"$match": {"name": name}}]).next()
    assert used["accesses"]["ops"]


def test_what_is_left_out_is_noted():
    scores = {f"user{number}": number for number in range(300)}
    with opened(scratch(things=[{"scores": scores, "rule": Regex("a")}], later=[])) as source:
        assert [column.name for column in source.catalog()["things"].columns] == ["id"]
        assert all(word in " ".join(source.notes) for word in ("things.scores", ".rule", "later"))


def test_a_view_is_listed_and_is_hidden_with_what_it_may_show():
    database = scratch(staff=[{"_id": 1, "pay": 5}])
    database.command("create", "doubled", viewOn="staff", pipeline=[{"$set": {"twice": "$pay"}}])
    with opened(database) as source:
        assert source.catalog()["doubled"].is_view
        assert source.run("SELECT twice FROM doubled", 1).rows == [[5]]
        source.hide([("staff", "pay")])
        for sql in ("SELECT pay FROM staff", "SELECT twice FROM doubled"):
            with pytest.raises(QueryError):
                source.run(sql, 1)


def test_a_validator_names_the_fields_of_an_empty_collection():
    database, fields = scratch(), {"sku": {"bsonType": "string"}, "price": {"bsonType": "double"}}
    database.create_collection("things", validator={"$jsonSchema": {"properties": fields}})
    database.things.create_index("sku", unique=True)
    with opened(database) as source:
        table = source.catalog()["things"]
    assert [(c.name, c.type) for c in table.columns] == [("sku", "TEXT"), ("price", "REAL")]
    assert table.primary_key == ("sku",)


def test_text_is_compared_exactly_whatever_the_collation():
    database = scratch()
    database.create_collection("odd name", collation={"locale": "en", "strength": 1})
    database["odd name"].insert_many([{"_id": KEY, "w": "a"}, {"_id": UUID(int=8), "w": "A"}])
    with opened(database) as source:
        for test in ("w = 'a'", f"id = '{KEY}'"):
            assert source.run(f'SELECT w FROM "odd name" WHERE {test}', 9).rows == [["a"]]


def test_a_database_with_no_collections_is_an_error():
    with pytest.raises(SourceError, match="Check the database's name"):
        opened(scratch())
