"""A cell as JSON data, with nothing rounded away."""

import json
import math
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import msgspec


def as_json(cell: Any) -> Any:
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, float | Decimal):
        return _number(cell)
    if isinstance(cell, bytes | bytearray | memoryview):
        return cell.hex()
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return msgspec.to_builtins(cell)
    if isinstance(cell, dict):
        return {as_text(key): as_json(value) for key, value in cell.items()}
    return [as_json(item) for item in cell] if isinstance(cell, list | tuple) else str(cell)


def as_text(cell: Any) -> str:
    if isinstance(cell, Decimal) and cell.is_finite():
        return f"{cell:f}"
    plain = as_json(cell)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def _number(number: float | Decimal) -> int | float | str:
    if isinstance(number, Decimal) and number.is_finite():
        if number == number.to_integral_value():
            return int(number)
        return float(number) if Decimal(repr(float(number))) == number else f"{number:f}"
    if math.isnan(number):
        return "NaN"
    return float(number) if math.isfinite(number) else "Infinity" if number > 0 else "-Infinity"
