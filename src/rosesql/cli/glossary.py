"""`rosesql glossary`: drafts a glossary, and checks one."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from rosesql.catalog.glossary_draft import draft_glossary
from rosesql.cli.option_groups import Target
from rosesql.cli.output import Output
from rosesql.errors import InputError
from rosesql.indexing import study
from rosesql.indexing.drafting import learnt_lines
from rosesql.indexing.glossary_file import bind_glossary, glossary_path, located, read_glossary
from rosesql.reply import Reply
from rosesql.saved.overview import counted


def write_draft(target: Target, out: str | None, files: list[Path], output: Output) -> None:
    with closing(target.open()) as source:
        path = glossary_path(source, out)
        catalog = study(source).catalog
        text = draft_glossary(source.name, catalog, learnt_lines(files, source, catalog))
    try:
        if out is None:
            path.parent.mkdir(exist_ok=True)
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except FileExistsError as error:
        raise InputError(f"{path} already exists. Edit it, or pass another --out.") from error
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Pass another --out.") from error
    use = "" if out is None else " Pass it to a command with --glossary."
    message = f"Wrote {path}. Fill it in, then run rosesql glossary check.{use}"
    data = {"kind": "answer", "message": message, "path": str(path)}
    output.report(data, [Reply("chat", message)])


def check_glossary(target: Target, chosen: str | None, output: Output) -> None:
    with closing(target.open()) as source:
        path = glossary_path(source, chosen)
        binding = bind_glossary(source, chosen, read_glossary(path))
    mistakes = binding.mistakes
    output.failed = bool(mistakes)
    if mistakes:
        message = f"{path}: {counted(len(mistakes), 'error')}."
    else:
        message = f"{path}: {counted(len(binding.entries), 'line')} in use, and no errors."
    data = {
        "kind": "error" if mistakes else "answer",
        "message": message,
        "path": str(path),
        "errors": [asdict(mistake) for mistake in mistakes],
    }
    for mistake in mistakes:
        output.note(located(path, mistake))
    output.report(data, [Reply("chat", message)])
