"""The marks are those that the templates of Qwen3 and SmolLM3 write."""

import pytest

from rosesql.models.base import Request
from rosesql.models.llama_server import LlamaServer

REPLY = "<|im_start|>assistant\n"
QWEN3, SMOLLM3 = "<think>\n\n</think>\n\n", "<think>\n\n</think>\n"


class Runtime:
    """Keeps the prompt. Each is on a new day."""

    def __init__(self, earlier_thought, new_thought):
        self.thoughts, self.day = (earlier_thought, new_thought), 0

    def post(self, path, body):
        if path == "/completion":
            self.prompt = body["prompt"]
            return {"content": ""}
        earlier, new = self.thoughts
        self.day += 1
        marks = {"user": "<|im_start|>user\n", "assistant": REPLY + earlier}
        said = "".join(f"{marks[m['role']]}{m['content']}<|im_end|>\n" for m in body["messages"])
        return {"prompt": f"Today Date: {self.day} March\n{said}{REPLY}{new}"}


def prompt_of(runtime, *texts):
    messages = ({"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts))
    LlamaServer(runtime, "any").complete(Request(tuple(messages)))
    return runtime.prompt


@pytest.mark.parametrize(
    ("earlier", "new"),
    [("", QWEN3), (SMOLLM3, SMOLLM3), ("", "")],
    ids=["Qwen3", "SmolLM3", "none"],
)
def test_a_prompt_begins_with_the_last_and_its_reply(earlier, new):
    runtime, asked = Runtime(earlier, new), "the assistant\nwho left"
    first = prompt_of(runtime, asked)
    assert first == f"<|im_start|>user\n{asked}<|im_end|>\n{REPLY}{new}"
    second = prompt_of(runtime, asked, "SELECT 1", "when?")
    assert second == f"{first}SELECT 1<|im_end|>\n<|im_start|>user\nwhen?<|im_end|>\n{REPLY}{new}"
