"""Vanna as an evaluation method, in an environment of its own.

It follows its docs (see vanna_peer.py), but for these departures, which suit a small, slow model:

- Decoding is greedy, and a reply ends at 256 tokens.
- A query runs read-only on a temporary copy of the database, for 30 seconds at most.
- Vanna runs through `vanna.legacy`, because its newer agent needs native tool calling. It draws
  no chart, and forgets the answers of one conversation before the next.

It keeps its own history, and cannot be given the gold one.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosesql.evaluation.runner import Ask, Method, Said

# Chroma's embedding function calls methods that tokenizers 1.0 lacks.
_REQUIREMENTS = (
    "vanna[chromadb,openai]==2.0.2",
    "chromadb==1.5.9",
    "openai==3.76.1",
    "tokenizers==0.23.3",
)
_NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


def vanna(url: str, key: str, environments: Path) -> Method:
    """`url` is the llama-server's, with or without /v1. The first use installs Vanna."""
    python = _install(environments.resolve() / "vanna", _REQUIREMENTS)
    script = Path(__file__).resolve().with_name("vanna_peer.py")
    api = url.rstrip("/").removesuffix("/v1") + "/v1"

    @contextmanager
    def open_database(database: Path) -> Iterator[Callable[[], Ask]]:
        with TemporaryDirectory() as folder, _running(python, script, folder) as process:
            send = partial(_exchange, process)

            def ask(question: str) -> Said:
                reply = send(question=question)
                return Said(reply["kind"], reply["sql"])

            def start() -> Ask:
                send(start=True)
                return ask

            send(database=str(shutil.copyfile(database, Path(folder, "copy"))), url=api, key=key)
            yield start

    return open_database


def _install(environment: Path, requirements: tuple[str, ...]) -> Path:
    python = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    # Written last, so that an interrupted installation is taken up again.
    receipt, wanted = environment / "installed.txt", "\n".join(requirements)
    if not receipt.is_file() or receipt.read_text() != wanted:
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        receipt.write_text(wanted)
    return python


@contextmanager
def _running(python: Path, script: Path, folder: str) -> Iterator[subprocess.Popen[str]]:
    process = subprocess.Popen(
        [python, "-E", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
        env=os.environ | _NO_TELEMETRY,
        text=True,
    )
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def _exchange(process: subprocess.Popen[str], **request: object) -> Any:
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError):
        print(json.dumps(request), file=process.stdin, flush=True)
    if line := process.stdout.readline():
        return json.loads(line)
    raise RuntimeError(f"Vanna stopped with status {process.wait()}. Its error is printed above.")
