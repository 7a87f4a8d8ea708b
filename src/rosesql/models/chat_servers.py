"""Servers that take chat messages only: OpenAI-compatible ones, vLLM and Ollama."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from rosesql.errors import ModelError, UnfinishedError
from rosesql.models.base import Message, Request
from rosesql.models.endpoint import TOO_LONG, Endpoint
from rosesql.models.profiles import GREEDY, LOCAL_SAMPLING, WHILE_THINKING, profile_for
from rosesql.models.replies import UNFINISHED, holds_reasoning, without_reasoning

_ROOM_FOR_UNASKED_THINKING = 4096
_OLLAMA_CONTEXT = 8192
# What Ollama says of a model that cannot think, and vLLM when it has no reasoning parser.
_THINKING_REFUSED = re.compile("does not support thinking|thinking_token_budget")
# No tokenizer packs this many characters into its average token.
_IMPOSSIBLE_CHARACTERS_PER_TOKEN = 6


@dataclass(frozen=True)
class _Reply:
    text: str
    reasoned: bool
    cut_short: bool


class _ChatServer(ABC):
    takes_grammar = False

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self.name = name
        self._endpoint = endpoint
        self._takes_thinking_field = True

    def complete(self, request: Request) -> str:
        tokens = request.max_tokens + request.thinking_tokens
        reply = self._checked_chat(request, tokens)
        if reply.cut_short and reply.reasoned:
            # Some models think although they were told not to.
            reply = self._checked_chat(request, tokens + _ROOM_FOR_UNASKED_THINKING)
        if reply.cut_short:
            raise UnfinishedError(UNFINISHED)
        return without_reasoning(reply.text).strip()

    def close(self) -> None:
        self._endpoint.close()

    def _checked_chat(self, request: Request, tokens: int) -> _Reply:
        try:
            return self._chat(request, tokens)
        except (LookupError, TypeError, AttributeError) as error:
            raise self._endpoint.unexpected_reply() from error
        except ModelError as error:
            asked_to_think = request.thinking_tokens and self._takes_thinking_field
            if not asked_to_think or not _THINKING_REFUSED.search(str(error)):
                raise
            self._takes_thinking_field = False
            return self._checked_chat(request, tokens)

    @abstractmethod
    def _chat(self, request: Request, tokens: int) -> _Reply: ...


class OpenAICompatible(_ChatServer):
    """Sends only fields that every such server knows, since some reject the others."""

    def __init__(self, endpoint: Endpoint, name: str, api_path: str) -> None:
        super().__init__(endpoint, name)
        self._path = f"{api_path}/chat/completions"

    def _chat(self, request: Request, tokens: int) -> _Reply:
        body = self._endpoint.post(
            self._path,
            {"model": self.name, "max_tokens": tokens, **_sampling(request), **self._own(request)},
        )
        choice = body["choices"][0]
        self._check_whole_prompt_was_read(request, (body.get("usage") or {}).get("prompt_tokens"))
        message = choice["message"]
        apart = [message[field] for field in ("reasoning", "reasoning_content") if field in message]
        text = message.get("content") or ""
        may_be_open = not apart and profile_for(self.name).can_think
        reasoned = any(apart) or holds_reasoning(text, may_be_open)
        return _Reply(text, reasoned, choice.get("finish_reason") == "length")

    def _own(self, request: Request) -> dict[str, Any]:
        """The messages, and the fields that this kind of server adds."""
        messages = list(request.messages)
        if "qwen3" in self.name.lower() and profile_for(self.name).can_think:
            switch = "/think" if request.thinking_tokens else "/no_think"
            messages[-1] = Message(role="user", content=f"{messages[-1]['content']} {switch}")
        return {"messages": messages}

    def _check_whole_prompt_was_read(self, request: Request, prompt_tokens: int | None) -> None:
        characters = sum(len(message["content"]) for message in request.messages)
        if prompt_tokens and prompt_tokens * _IMPOSSIBLE_CHARACTERS_PER_TOKEN < characters:
            raise ModelError(
                f"{self._endpoint.label} cut the prompt to {prompt_tokens} tokens, "
                f"so its answer cannot be trusted. {TOO_LONG}"
            )


class VLLM(OpenAICompatible):
    takes_grammar = True

    def _own(self, request: Request) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "messages": request.messages,
            "chat_template_kwargs": {"enable_thinking": request.thinking_tokens > 0},
        }
        if request.thinking_tokens and self._takes_thinking_field:
            fields["thinking_token_budget"] = request.thinking_tokens
        if request.grammar:
            fields["structured_outputs"] = {"grammar": request.grammar_with_start()}
        return fields


class Ollama(_ChatServer):
    """Uses the native API, because /v1 cuts a long prompt without saying so."""

    def _chat(self, request: Request, tokens: int) -> _Reply:
        body = self._endpoint.post(
            "/api/chat",
            {
                "model": self.name,
                "messages": request.messages,
                "stream": False,
                "think": request.thinking_tokens > 0 and self._takes_thinking_field,
                "truncate": False,
                "shift": False,
                "options": {
                    "num_ctx": _OLLAMA_CONTEXT,
                    "num_predict": tokens,
                    **LOCAL_SAMPLING,
                    **_sampling(request),
                },
            },
        )
        message = body["message"]
        text = message.get("content") or ""
        reasoned = holds_reasoning(text, may_be_open=False) or bool(message.get("thinking"))
        return _Reply(text, reasoned, body.get("done_reason") == "length")


def _sampling(request: Request) -> dict[str, float]:
    return WHILE_THINKING if request.thinking_tokens else GREEDY
