"""What differs between model families, as data."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Profile:
    pattern: str
    """Found in the model's lower-case name."""
    decoding: Literal["constrained", "free"]
    """What `--decoding auto` does."""
    can_think: bool = False


# The grammar holds a small model to one line in a known form. A strong one needs no such help.
_PROFILES = (
    Profile("smollm3", "constrained", can_think=True),
    Profile("smollm", "constrained"),
    Profile("qwen3-0.6b", "constrained", can_think=True),
    Profile("qwen3-1.7b", "constrained", can_think=True),
    Profile("instruct-2507", "free"),
    Profile("qwen3", "free", can_think=True),
    Profile("deepseek-r1", "free", can_think=True),
    Profile("gpt-oss", "free", can_think=True),
    *(Profile(f"-{size}b", "constrained") for size in ("0.5", "1", "1.5", "2")),
    Profile("", "free"),
)

GREEDY = {"temperature": 0.0, "top_p": 1.0}
# Reasoning models loop when their thinking is decoded greedily. These are Qwen3's own settings.
WHILE_THINKING = {"temperature": 0.6, "top_p": 0.95, "seed": 0}
# Local servers take these too, and default to others. A repeat penalty would hurt SQL's names.
LOCAL_SAMPLING = {"top_k": 20, "min_p": 0.0, "repeat_penalty": 1.0}


def profile_for(model_name: str) -> Profile:
    name = model_name.lower().replace(":", "-")
    return next(profile for profile in _PROFILES if profile.pattern in name)
