"""A pipeline as the text that mongosh takes, and that text as a pipeline again."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from bson import Decimal128, Int64, ObjectId
from bson.errors import BSONError

from rosesql.errors import RefusedError

_WIDTH = 100
_LARGEST_EXACT = 2**53
_STRING = r'"(?:[^"\\]|\\.)*"'
_CALL = re.compile(
    rf"db(?:\.getCollection\((?P<quoted>{_STRING})\)|\.(?P<bare>\w+))?\.aggregate\((?P<stages>.*)\)",
    re.DOTALL,
)
_READERS: dict[str, Callable[[str], Any]] = {
    "ISODate": datetime.fromisoformat,
    "ObjectId": ObjectId,
    "Decimal128": Decimal128,
    "Long": Int64,
    "UUID": UUID,
}
_TOKEN = re.compile(rf"{_STRING}|({'|'.join(_READERS)})\(({_STRING})\)")
# mongosh has methods of these names, and many in camel case.
_BARE_NAME = re.compile(
    "(?!(aggregate|auth|hello|help|logout|sql|stats|version|watch)$)[a-z][a-z_]*"
)


@dataclass(frozen=True)
class Pipeline:
    collection: str | None
    stages: list[dict[str, Any]]


def write(pipeline: Pipeline) -> str:
    name = pipeline.collection
    target = f".getCollection({_flat(name)})" if name else ""
    target = f".{name}" if name and _BARE_NAME.fullmatch(name) else target
    stages = ",\n".join(f"  {_wrapped(stage, 2)}" for stage in pipeline.stages)
    return f"db{target}.aggregate([\n{stages}\n])"


def read(text: str) -> Pipeline:
    """Nothing is evaluated: it is JSON, with a few constructors."""
    refusal = RefusedError("That is not one call of aggregate with a list of stages. Write one.")
    if not (call := _CALL.fullmatch(text.strip())):
        raise refusal
    # No field's name can hold a NUL, so none can pass for a constructor.
    marked = _TOKEN.sub(lambda t: f'{{"\\u0000{t[1]}": {t[2]}}}' if t[1] else t[0], call["stages"])
    try:
        stages = json.loads(marked, object_hook=_constructed)
        collection = json.loads(call["quoted"]) if call["quoted"] else call["bare"]
    except (ValueError, ArithmeticError, BSONError, RecursionError) as error:
        raise refusal from error
    if not isinstance(stages, list):
        raise refusal
    return Pipeline(collection, stages)


def _constructed(document: dict[str, Any]) -> Any:
    name = next(iter(document), "")
    reader = _READERS.get(name[1:]) if name.startswith("\0") else None
    return reader(document[name]) if reader else document


def _wrapped(value: Any, indent: int, used: int = 0) -> str:
    flat = _flat(value)
    if indent + used + len(flat) < _WIDTH or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        labelled, ends = [(f"{_flat(key)}: ", item) for key, item in value.items()], "{}"
    else:
        labelled, ends = [("", item) for item in value], "[]"
    if len(labelled) == 1 and isinstance(value, dict):
        label, item = labelled[0]
        return f"{{{label}{_wrapped(item, indent, used + len(label) + 1)}}}"
    margin = " " * (indent + 2)
    lines = (margin + label + _wrapped(item, indent + 2, len(label)) for label, item in labelled)
    return f"{ends[0]}\n" + ",\n".join(lines) + f"\n{' ' * indent}{ends[1]}"


def _flat(value: Any) -> str:
    match value:
        case dict():
            return "{" + ", ".join(f"{_flat(k)}: {_flat(v)}" for k, v in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(_flat, value)) + "]"
        case datetime():
            return f'ISODate("{value.isoformat()}{"" if value.tzinfo else "Z"}")'
        case ObjectId() | Decimal128() | UUID():
            return f'{type(value).__name__}("{value}")'
        case int() if abs(value) > _LARGEST_EXACT:
            return f'Long("{value}")'
    return json.dumps(value, ensure_ascii=False)
