"""Data frames, copied into a DuckDB file that lasts as long as the source."""

from collections.abc import Mapping
from typing import Any

from rosesql.errors import InputError
from rosesql.extras import require
from rosesql.sources.base import Source

_ONLY_TABLE = "data"


def is_frames(target: object) -> bool:
    return isinstance(target, Mapping) or _is_frame(target)


def open_frames(frames: object, timeout: float) -> Source:
    """`frames` is a pandas, polars or Arrow table, a mapping of names to such, or their source."""
    if isinstance(frames, Source):
        from rosesql.sources.duckdb_frames import FrameSource

        assert isinstance(frames, FrameSource)
        return FrameSource(frames, timeout)
    named = dict(frames) if isinstance(frames, Mapping) else {_ONLY_TABLE: frames}
    if not named:
        raise InputError('There are no frames. Pass at least one, as in {"sales": frame}.')
    for name, frame in named.items():
        if not (isinstance(name, str) and name and _is_frame(frame)):
            raise InputError(f"{name!r} must be a name for a pandas, polars or Arrow table.")
    if len({name.lower() for name in named}) < len(named):
        raise InputError("Two frames have names that differ only in case. Rename one.")
    for module in ("duckdb", "pytz"):
        require(module, "duckdb", "Reading a data frame")
    from rosesql.sources.duckdb_frames import FrameSource

    return FrameSource({name: _with_index(frame) for name, frame in named.items()}, timeout)


def _is_frame(target: object) -> bool:
    return _is_pandas(target) or hasattr(target, "__arrow_c_stream__")


def _is_pandas(target: object) -> bool:
    return hasattr(target, "reset_index") and hasattr(target, "columns")


def _with_index(frame: Any) -> Any:
    if not _is_pandas(frame):
        return frame
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = frame.reset_index(level=levels) if levels else frame
    parts = (name if isinstance(name, tuple) else (name,) for name in flat.columns)
    return flat.set_axis(["_".join(map(str, name)).strip("_") for name in parts], axis="columns")
