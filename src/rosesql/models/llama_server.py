"""llama.cpp's own API, which takes both a grammar and a started reply."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from rosesql.errors import UnfinishedError
from rosesql.models.base import Fork, Message, Request, Scored
from rosesql.models.chat_text import steadied
from rosesql.models.endpoint import Endpoint
from rosesql.models.profiles import GREEDY, LOCAL_SAMPLING, WHILE_THINKING
from rosesql.models.replies import UNFINISHED, without_reasoning

_OPEN, _CLOSE = "<think>", "</think>"
_AFTER_A_QUERY = ["```", "\n\n", ";\n"]
_RIVAL_TOKENS = 4
_LEAST_RIVAL = 0.02


class LlamaServer:
    takes_grammar = True

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self.name = name
        self._endpoint = endpoint

    def complete(self, request: Request) -> str:
        prompt = self._prompt(request)
        body: dict[str, Any] = {"n_predict": request.max_tokens, "n_probs": _RIVAL_TOKENS, **GREEDY}
        if request.grammar:
            body["grammar"] = request.grammar
        elif request.start:
            body["stop"] = _AFTER_A_QUERY
        reply = self._generate(prompt + request.start, body)
        if reply.get("stop_type") == "limit" or reply.get("truncated"):
            raise UnfinishedError(UNFINISHED)
        tokens = [t for t in reply.get("completion_probabilities") or () if "logprob" in t]
        # The server gives a drafted token no probability, and so the reply would seem sure.
        tokens = [] if (reply.get("timings") or {}).get("draft_n_accepted") else tokens
        text = request.start + without_reasoning(reply["content"])
        return Scored(text, (math.exp(t["logprob"]) for t in tokens), _forks(request.start, tokens))

    def close(self) -> None:
        self._endpoint.close()

    def _rendered(self, messages: Sequence[Message], thinks: bool) -> str:
        prompt = self._endpoint.post(
            "/apply-template",
            {
                "model": self.name,
                "messages": messages,
                "chat_template_kwargs": {"enable_thinking": thinks},
            },
        ).get("prompt")
        if not isinstance(prompt, str):
            raise self._endpoint.unexpected_reply()
        return steadied(prompt)

    def _prompt(self, request: Request) -> str:
        """The chat in the model's own template, up to where the reply proper begins."""
        prompt = self._rendered(request.messages, request.thinking_tokens > 0)
        already_open = prompt.rstrip().endswith(_OPEN)
        if request.thinking_tokens:
            prompt += "" if already_open else f"{_OPEN}\n"
            body = {"n_predict": request.thinking_tokens, "stop": [_CLOSE], **WHILE_THINKING}
            prompt += self._generate(prompt, body)["content"].rstrip()
        if request.thinking_tokens or already_open:
            prompt += f"\n{_CLOSE}\n\n"
        return prompt

    def _generate(self, prompt: str, body: dict[str, Any]) -> dict[str, Any]:
        common = {"model": self.name, "prompt": prompt, "cache_prompt": True, **LOCAL_SAMPLING}
        reply = self._endpoint.post("/completion", common | body)
        if not isinstance(reply.get("content"), str):
            raise self._endpoint.unexpected_reply()
        return reply


def _forks(start: str, tokens: Sequence[dict[str, Any]]) -> Iterator[Fork]:
    for at, token in enumerate(tokens):
        for rival in token.get("top_logprobs", ()):
            probability = math.exp(rival["logprob"])
            if rival["id"] != token["id"] and probability >= _LEAST_RIVAL:
                yield Fork(start + rival["token"], at, probability)
        start += token["token"]
