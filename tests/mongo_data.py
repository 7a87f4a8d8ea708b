"""Scratch databases on the tests' mongod, and copies of SQLite files in them."""

import atexit
import sqlite3
from contextlib import closing, suppress
from functools import cache
from uuid import uuid4

import pymongo
from servers import server_url

from rosesql.sources.sqlite_schema import read_catalog


@cache
def administrator():
    client = pymongo.MongoClient(server_url("mongodb"), uuidRepresentation="standard")
    atexit.register(client.close)
    return client


def scratch(**collections):
    """A new database that holds these lists of documents."""
    database = administrator()[f"scratch_{uuid4().hex[:12]}"]
    atexit.register(administrator().drop_database, database.name)
    for name, documents in collections.items():
        database.create_collection(name)
        if documents:
            database[name].insert_many([dict(document) for document in documents])
    return database


def url_of(database):
    return f"{server_url('mongodb')}/{database.name}?authSource=admin"


def load(sqlite_path, folder=None):
    """A collection for each table, with a validator that names its columns, and indexes for keys.

    No types are declared. A NULL is a missing field in every other row, and a null in the rest.
    """
    database = scratch()
    with closing(sqlite3.connect(f"file:{sqlite_path}?mode=ro", uri=True)) as connection:
        connection.text_factory = lambda data: data.decode(errors="replace")
        catalog = read_catalog(connection)
        for table in catalog.tables:
            names = [column.name for column in table.columns]
            schema = {"properties": {name: {} for name in names}}
            collection = database.create_collection(table.name, validator={"$jsonSchema": schema})
            rows = connection.execute(f'SELECT * FROM "{table.name}" NOT INDEXED')
            documents = [
                {n: cell for n, cell in zip(names, row, strict=True) if cell is not None or at % 2}
                for at, row in enumerate(rows)
            ]
            if documents:
                collection.insert_many(documents)
            _index(collection, table.primary_key, unique=True)
            for key in catalog.keys_of(table.name):
                _index(collection, key.columns, unique=False)
    return url_of(database)


def _index(collection, columns, unique):
    # SQLite lets a key hold NULL twice, and a key may have its index already.
    if columns:
        with suppress(pymongo.errors.OperationFailure):
            collection.create_index(list(columns), unique=unique)
