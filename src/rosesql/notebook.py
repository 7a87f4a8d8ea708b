"""A reply as HTML, for a notebook. Every text in it is escaped."""

from base64 import b64encode
from collections.abc import Sequence
from decimal import Decimal
from html import escape
from importlib.util import find_spec
from typing import Any

from rosesql.cells import as_text

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 50, 40, 300


def as_html(
    message: str,
    options: Sequence[str],
    columns: list[str],
    rows: list[list[Any]],
    queries: dict[str, str],
    chart: dict[str, Any] | None,
) -> str:
    parts = [f"<p>{escape(message)}</p>"] if message else []
    if options:
        parts.append(f"<ol>{''.join(f'<li>{escape(label)}</li>' for label in options)}</ol>")
    if chart and find_spec("vl_convert"):
        parts.append(_image(chart))
    if columns:
        parts.append(_table(columns, rows))
    for title, query in queries.items():
        code = f'<pre style="white-space: pre-wrap">{escape(query)}</pre>'
        parts.append(f"<details><summary>{escape(title)}</summary>{code}</details>")
    # The classes keep Jupyter from reading text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _image(chart: dict[str, Any]) -> str:
    """A picture needs no script and no network, so it shows wherever the notebook is opened."""
    import vl_convert

    picture = b64encode(vl_convert.vegalite_to_svg(chart).encode()).decode()
    title = escape(" ".join(chart["title"]["text"]))
    return f'<img src="data:image/svg+xml;base64,{picture}" alt="{title}" width="800">'


def _table(columns: list[str], rows: list[list[Any]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in columns[:_MOST_COLUMNS])
    body = "".join(
        f"<tr>{''.join(map(_cell, row[:_MOST_COLUMNS]))}</tr>" for row in rows[:_MOST_ROWS]
    )
    sizes = (("rows", len(rows), _MOST_ROWS), ("columns", len(columns), _MOST_COLUMNS))
    cut = " and ".join(f"{most} of {size:,} {noun}" for noun, size, most in sizes if size > most)
    note = f"<p>The first {cut}. <code>to_pandas()</code> gives them all.</p>" if cut else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{note}"


def _cell(cell: Any) -> str:
    if cell is None:
        return "<td><i>NULL</i></td>"
    text = f"{cell:.15g}" if isinstance(cell, float) else as_text(cell)
    shown = text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
    side = "right" if isinstance(cell, int | float | Decimal) else "left"
    return f'<td style="text-align: {side}">{escape(shown)}</td>'
