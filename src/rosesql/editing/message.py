"""A message as it was typed, made fit to be read."""

import re

from rosesql.errors import InputError

MAX_QUESTION_LENGTH = 2_000
_PERCENT_SIGN = re.compile(r"(?:^| )%(?=[ ?.,!]|$)")


def checked(question: str) -> str:
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The question is longer than {MAX_QUESTION_LENGTH:,} characters. Shorten it."
        )
    text = " ".join("".join(c if c.isprintable() else " " for c in question).split())
    text = _PERCENT_SIGN.sub(" percent", text).strip()
    if not any(map(str.isalnum, text)):
        raise InputError("The question is empty. Type what you would like to know.")
    return text
