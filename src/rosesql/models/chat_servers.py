"""Servers that take chat messages only: OpenAI-compatible ones, vLLM and Ollama."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from rosesql.errors import ModelError, UnfinishedError
from rosesql.models.base import Message, Request
from rosesql.models.endpoint import TOO_LONG, BadRequestError, Endpoint
from rosesql.models.profiles import GREEDY, LOCAL_SAMPLING, WHILE_THINKING, profile_for
from rosesql.models.replies import UNFINISHED, holds_reasoning, without_reasoning

_ROOM_FOR_UNASKED_THINKING = 4096
_OLLAMA_CONTEXT = 8192
# The fields that a request can do without, and the words by which a server refuses each.
_REFUSALS = {
    "think": "does not support thinking",
    "max_tokens": "max_completion_tokens",
    **{field: field for field in ("thinking_token_budget", "top_p", "seed", "temperature")},
}
# OpenAI's words, with status 400, when hidden reasoning took every token.
_SPENT_ON_THINKING = "output limit was reached"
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
        self._refused_fields: set[str] = set()
        self._thinks_unasked: bool | None = None
        """Unknown until a reply is whole: thinking that was cut may bear no tag at all."""

    def complete(self, request: Request) -> str:
        tokens = request.max_tokens + request.thinking_tokens
        roomy, thinks = tokens + _ROOM_FOR_UNASKED_THINKING, self._thinks_unasked
        reply = first = self._checked_chat(request, roomy if thinks else tokens)
        if first.cut_short and not thinks and (first.reasoned or thinks is None):
            reply = self._checked_chat(request, roomy)
        reasoned = first.reasoned or reply.reasoned
        if not reply.cut_short and not request.thinking_tokens:
            self._thinks_unasked = reasoned
        if reply.cut_short or (first.cut_short and not reasoned):
            raise UnfinishedError(UNFINISHED)
        return without_reasoning(reply.text).strip()

    def close(self) -> None:
        self._endpoint.close()

    def _checked_chat(self, request: Request, tokens: int) -> _Reply:
        try:
            return self._chat(request, tokens)
        except (LookupError, TypeError, AttributeError) as error:
            raise self._endpoint.unexpected_reply() from error
        except BadRequestError as error:
            if _SPENT_ON_THINKING not in str(error):
                raise
            return _Reply("", reasoned=True, cut_short=True)

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """A field that the server refuses by name is left out, now and later."""
        sent = {field: value for field, value in body.items() if field not in self._refused_fields}
        if "max_tokens" in self._refused_fields:
            sent["max_completion_tokens"] = body["max_tokens"]
        try:
            return self._endpoint.post(path, sent)
        except BadRequestError as error:
            named = (f for f, words in _REFUSALS.items() if f in sent and words in str(error))
            if not (field := next(named, None)):
                raise
            self._refused_fields.add(field)
            return self._post(path, body)

    @abstractmethod
    def _chat(self, request: Request, tokens: int) -> _Reply: ...


class OpenAICompatible(_ChatServer):
    """Sends only fields that every such server knows, since some reject the others."""

    def __init__(self, endpoint: Endpoint, name: str, api_path: str) -> None:
        super().__init__(endpoint, name)
        self._path = f"{api_path}/chat/completions"

    def _chat(self, request: Request, tokens: int) -> _Reply:
        body = self._post(
            self._path,
            {"model": self.name, "max_tokens": tokens, **_sampling(request), **self._own(request)},
        )
        choice, usage = body["choices"][0], body.get("usage") or {}
        self._check_whole_prompt_was_read(request, usage.get("prompt_tokens"))
        message, cut_short = choice["message"], choice.get("finish_reason") == "length"
        text = message.get("content") or ""
        signs = (
            holds_reasoning(text),
            message.get("reasoning") or message.get("reasoning_content"),
            (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
            cut_short and not text,
        )
        return _Reply(text, any(signs), cut_short)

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
        if request.thinking_tokens:
            fields["thinking_token_budget"] = request.thinking_tokens
        if request.grammar:
            fields["structured_outputs"] = {"grammar": request.grammar_with_start()}
        return fields


class Ollama(_ChatServer):
    """Uses the native API, because /v1 cuts a long prompt without saying so."""

    def _chat(self, request: Request, tokens: int) -> _Reply:
        body = self._post(
            "/api/chat",
            {
                "model": self.name,
                "messages": request.messages,
                "stream": False,
                "think": request.thinking_tokens > 0,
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
        reasoned = holds_reasoning(text) or bool(message.get("thinking"))
        return _Reply(text, reasoned, body.get("done_reason") == "length")


def _sampling(request: Request) -> dict[str, float]:
    return WHILE_THINKING if request.thinking_tokens else GREEDY
