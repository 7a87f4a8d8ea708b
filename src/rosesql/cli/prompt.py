"""The line that a person types on: editing, history and completion."""

from collections.abc import Callable, Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from rosesql.errors import InputError
from rosesql.home import home

_PROMPT = FormattedText([("bold ansicyan", "> ")])


def typed_lines(
    words: Iterable[str], keep_history: bool, on_word: Callable[[str], None]
) -> Iterator[str]:
    """Until Ctrl-D. Tab completes `words`. `on_word` gets the line each time that a word ends."""

    def changed(line: Buffer) -> None:
        if line.text.endswith(" "):
            on_word(line.text)

    editor: PromptSession[str] = PromptSession(
        _PROMPT,
        history=_history(keep_history),
        auto_suggest=AutoSuggestFromHistory(),
        completer=WordCompleter(sorted(set(words)), ignore_case=True, WORD=True),
        complete_while_typing=False,
    )
    editor.default_buffer.on_text_changed += changed
    while True:
        try:
            yield editor.prompt()
        except KeyboardInterrupt:
            if not editor.default_buffer.text:
                print("To leave, type /quit or press Ctrl-D.")
        except EOFError:
            return


def _history(keep: bool) -> History:
    try:
        path = home() / "history"
        path.touch(mode=0o600)
    except (InputError, OSError):
        return InMemoryHistory()
    saved = FileHistory(path)
    return saved if keep else InMemoryHistory([*saved.load_history_strings()][::-1])
