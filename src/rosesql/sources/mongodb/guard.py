"""Lets a pipeline through only if it reads listed collections, and does nothing else."""

from collections.abc import Collection
from typing import Any

from rosesql.errors import RefusedError
from rosesql.sources.mongodb.shell import Pipeline

_READING_STAGES = frozenset(
    "$addFields $count $documents $facet $graphLookup $group $limit $lookup $match $project "
    "$replaceRoot $replaceWith $set $setWindowFields $skip $sort $unionWith $unset $unwind".split()
)
_JAVASCRIPT = frozenset({"$function", "$accumulator", "$where", "$code", "$_internalJsEmit"})
_JAVASCRIPT |= {"$_internalJsReduce"}
_COLLECTION_KEYS = {"$lookup": "from", "$graphLookup": "from", "$unionWith": "coll"}


def check_pipeline(pipeline: Pipeline, collections: Collection[str]) -> None:
    _check_collection(pipeline.collection, collections)
    _check_stages(pipeline.stages, collections)
    _check_operators(pipeline.stages)


def _check_stages(stages: Any, collections: Collection[str]) -> None:
    if not isinstance(stages, list) or not all(isinstance(s, dict) and len(s) == 1 for s in stages):
        raise RefusedError("A pipeline is a list of stages, with one name each. Write it so.")
    for name, body in (item for stage in stages for item in stage.items()):
        if name not in _READING_STAGES:
            raise RefusedError(f"{name} is not among the stages that only read. Leave it out.")
        if key := _COLLECTION_KEYS.get(name):
            parts = body if isinstance(body, dict) else {key: body}
            _check_collection(parts if "db" in parts else parts.get(key), collections)
            _check_stages(parts.get("pipeline", []), collections)
        elif name == "$facet":
            for branch in body.values() if isinstance(body, dict) else [body]:
                _check_stages(branch, collections)


def _check_collection(name: Any, collections: Collection[str]) -> None:
    if name is not None and not (isinstance(name, str) and name in collections):
        raise RefusedError("Only this database's listed collections can be read. Name one of them.")


def _check_operators(value: Any) -> None:
    if isinstance(value, dict):
        if found := sorted(_JAVASCRIPT & value.keys()):
            raise RefusedError(f"{found[0]} runs JavaScript. Leave it out.")
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        _check_operators(item)
