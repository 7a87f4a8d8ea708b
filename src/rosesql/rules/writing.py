"""Tells a request to change data from a question, and from an edit of the last result."""

from rosesql.linking.lexicon import CUES, FILLER
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Name, Number, Text

_OPENS_A_QUESTION = frozenset("what how show list which give tell find the".split())
# After an answer, "remove the city" and "add their ages" edit the result, not the data.
_ALSO_EDIT_A_RESULT = frozenset({"remove", "drop", "add", "change", "set", "increase", "decrease"})
_ABOUT_A_BOUND = frozenset({"bar", "threshold", "cutoff", "minimum", "grain", "period"})
_ALSO_NOUNS = frozenset({"change", "increase", "decrease", "drop"})
_AFTER_A_NOUN = ("in", "from", "vs", "versus", "over", "between", "per", "since", "by")
_ABOUT_THE_RESULT = frozenset(
    "filter condition limit sort result results list query report chart".split()
)
_ABOUT_STORED_DATA = frozenset("table tables database record records row rows new".split())


def asks_to_write(links: Links, has_history: bool) -> bool:
    """A command opens with its verb, so "how many were deleted?" is none."""
    words = [word.folded for word in links.question.words]
    position = next((i for i, word in enumerate(words) if word not in FILLER and word != "now"), 0)
    verb = words[position]
    if "give" in words[:3] and "a raise" in " ".join(words):
        return True
    if verb == "mark" and "as" not in words:
        return False  # A name.
    if (
        words[0] in _OPENS_A_QUESTION
        or "write" not in CUES.get(verb, ())
        or words[position + 1 : position + 2] == ["up"]
    ):
        return False
    if verb in _ALSO_NOUNS and words[position + 1 : position + 2] in ([w] for w in _AFTER_A_NOUN):
        return False
    if has_history and not links.all(Name) and not _ABOUT_A_BOUND.isdisjoint(words):
        return False
    if _ABOUT_THE_RESULT & set(words):
        return False
    if verb not in _ALSO_EDIT_A_RESULT or not has_history:
        return True
    if verb in ("increase", "decrease") or "new" in words:
        return True
    has_value = bool(links.all(Number) or links.all(Text))
    if verb in ("change", "set"):
        return "to" in words and has_value
    target = next(
        (m for m in links.mentions if m.start > position and not isinstance(m, Cue)), None
    )
    if isinstance(target, Name) and not target.tables:
        return False
    is_one_more = verb == "add" and words[position + 1 : position + 2] in (["a"], ["an"])
    names_stored_data = bool(_ABOUT_STORED_DATA & set(words[position : position + 4]))
    return (is_one_more and has_value) or names_stored_data or (verb != "add" and "all" in words)
