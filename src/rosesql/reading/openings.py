"""What is known of the next turn's prompts before its question has been typed."""

from datetime import date

from rosesql.deciding.solver import writes_freely_first
from rosesql.models.base import Model, Request
from rosesql.reading.handles import Handles
from rosesql.reading.prompt import FIXED_MESSAGES, build_prompt
from rosesql.rules.dependency import Dependency, Relation
from rosesql.rules.evidence import gather
from rosesql.rules.understanding import Interpreter
from rosesql.rules.witness import FRONTS
from rosesql.turns.history import Turn


def openings(
    interpreter: Interpreter, handles: Handles, last: Turn | None, model: Model
) -> list[Request]:
    """The prompt of an empty question that follows `last`, and the fronts that ask about words."""
    nothing = interpreter.linker.link("", date.today())
    follows = Dependency(Relation.VARIES, last) if last else Dependency(Relation.NEW)
    free = writes_freely_first(model, interpreter.settings)
    evidence = gather(nothing, interpreter.knowledge, follows)
    prompt = build_prompt(evidence, handles, free, schema_first=free)
    about_words = (Request(front, fixed_messages=len(front)) for front in FRONTS)
    return [Request(prompt.messages, fixed_messages=FIXED_MESSAGES), *about_words]
