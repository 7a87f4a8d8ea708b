"""MongoDB. Documents are listed as tables, and states are compiled to aggregation pipelines."""

from rosesql.extras import require
from rosesql.sources.base import Source


def open_mongodb(url: str, timeout: float) -> Source:
    require("pymongo", "mongodb", "MongoDB")
    from rosesql.sources.mongodb.source import MongoSource

    return MongoSource(url, timeout)
