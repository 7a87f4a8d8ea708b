"""A cell as JSON data, with nothing rounded away but the noise of floating-point arithmetic."""

import json
import math
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import msgspec

_SOUND_DIGITS, _MOST_DECIMALS = 12, 6
_NOISY_BITS = 12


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


def as_literal(cell: Any) -> Any:
    """As a query would write it. JSON has a T between a date and its time."""
    return str(cell) if isinstance(cell, date | time) else as_json(cell)


def without_noise(cell: Any) -> Any:
    """469.5800000000003 is 469.58, and 0.1 + 0.2 - 0.3 is 0. A third keeps all its digits."""
    if not isinstance(cell, float) or not math.isfinite(cell) or cell == float(f"{cell:.13g}"):
        return cell
    near = round(cell, max(2, min(_MOST_DECIMALS, _SOUND_DIGITS - len(f"{abs(cell):.0f}"))))
    # Counted from the last bit that is set, so that a small difference of large sums is covered.
    noise = 2**_NOISY_BITS / cell.as_integer_ratio()[1]
    return near + 0.0 if abs(cell - near) <= noise else cell


def _number(number: float | Decimal) -> int | float | str:
    if isinstance(number, Decimal) and number.is_finite():
        if number == number.to_integral_value():
            return int(number)
        return float(number) if Decimal(repr(float(number))) == number else f"{number:f}"
    if math.isnan(number):
        return "NaN"
    return float(number) if math.isfinite(number) else "Infinity" if number > 0 else "-Infinity"
