"""The options that several commands share."""

import math
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

from rosesql.turns import settings

MAX_ROWS = 1000
TIMEOUT = 30.0
_MOST_ROWS = 1_000_000_000


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadParameter("write a day as YYYY-MM-DD, such as 2025-06-30.") from None


def _seconds(value: float) -> float:
    if not 0 < value < math.inf:
        raise BadParameter("give a number of seconds above 0.")
    return value


def _rows(value: int) -> int:
    if not 1 <= value <= _MOST_ROWS:
        raise BadParameter(f"give a number from 1 to {_MOST_ROWS:,}.")
    return value


Db = Annotated[
    str | None,
    Option(
        "--db",
        metavar="TARGET",
        help="A database file, a data file, a folder of them or a URL. The demo, if left out.",
    ),
]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, Option("--date-order", help="How to read 03/04/2024 in a file.")
]
Decimal = Annotated[
    Literal["point", "comma"] | None, Option("--decimal", help="The decimal mark in a file.")
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="A text file's encoding.")
]
Separator = Annotated[
    str | None, Option("--separator", metavar="CHARACTER", help="What parts a text file's cells.")
]
HeaderRow = Annotated[
    int | None, Option("--header-row", metavar="N", help="The row with the names; 0 for none.")
]
TotalRows = Annotated[
    Literal["drop", "keep"] | None,
    Option("--total-rows", help="What to do with a file's rows of sums."),
]
BlankLabels = Annotated[
    Literal["fill", "keep"] | None,
    Option("--blank-labels", help="Whether a blank repeats the name above it."),
]
IncludeHidden = Annotated[
    bool, Option("--include-hidden", help="Read a workbook's hidden sheets and columns.")
]
Approve = Annotated[bool, Option("--approve", help="Show each query, and ask before it runs.")]
Export = Annotated[
    Path | None,
    Option(
        "--export",
        metavar="FILE",
        readable=False,
        help="Write the whole result: .csv, .tsv, .json, .jsonl, .xlsx or .parquet.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that exists.")]
Glossary = Annotated[
    str | None,
    Option(
        "--glossary", metavar="FILE", help="A glossary, in place of the one beside the database."
    ),
]
Json = Annotated[bool, Option("--json", help="Write one JSON object a line, and nothing else.")]
NoClarify = Annotated[
    bool, Option("--no-clarify", help="Take the best reading instead of asking back.")
]
Today = Annotated[
    date | None,
    Option(
        "--today", parser=_day, metavar="YYYY-MM-DD", help='The day that "last month" counts from.'
    ),
]
MaxRows = Annotated[
    int, Option("--max-rows", callback=_rows, metavar="N", help="Cut a result after N rows.")
]
Timeout = Annotated[
    float,
    Option("--timeout", callback=_seconds, metavar="SECONDS", help="Stop a query after this long."),
]
Model = Annotated[
    str | None,
    Option(
        "--model",
        metavar="MODEL",
        help="A hub id, a GGUF file, a folder or a server's URL. ROSESQL_MODEL, if left out.",
    ),
]
ModelName = Annotated[
    str | None, Option("--model-name", metavar="NAME", help="Which of a server's models to use.")
]
Trajectories = Annotated[
    str | None,
    Option("--trajectories", metavar="FILE", help="More worked dialogues, in SParC's format."),
]
Decoding = Annotated[
    settings.Decoding,
    Option("--decoding", help="Whether the model writes under a grammar, or freely."),
]
Effort = Annotated[
    settings.Effort,
    Option("--effort", help="How often to try. With high, a reasoning model also thinks first."),
]
