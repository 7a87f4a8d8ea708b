"""Mends what a chat template writes, so that each prompt begins with the one before it."""

import re

# It would make the cached prefix useless each morning.
_TODAYS_DATE = re.compile(r"^Today Date: .*\n", re.MULTILINE)
_EMPTY_THOUGHT = re.compile(r"^(<\|.*\n)<think>\s*</think>\s*\Z", re.MULTILINE)


def steadied(prompt: str) -> str:
    """With thinking off, a reply opens with an empty thought. Qwen3's template then drops it from
    earlier replies, which the runtime would have to read anew. Here they keep it."""
    prompt = _TODAYS_DATE.sub("", prompt, count=1)
    if not (opening := _EMPTY_THOUGHT.search(prompt)):
        return prompt
    whole, bare = opening.group(0, 1)
    return prompt.replace(whole, bare).replace(bare, whole)
