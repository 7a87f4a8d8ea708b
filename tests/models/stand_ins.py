"""Model servers that behave as their documentation says. A token is a word."""

from dataclasses import dataclass

SQL = "SELECT name FROM t"
THOUGHT = "Perhaps SELECT wrong FROM t ."
NOT_FOUND = (404, b"404 page not found")


@dataclass
class Thinker:
    """A model that thinks aloud before it answers, unless it is told not to."""

    name: str = "Qwen/Qwen3-4B"
    thoughts: int = 5
    obeys: bool = True
    context: int = 4096

    def reply(self, think, limit, budget=None):
        """The reasoning, the answer, and why it ended."""
        reasoning = (THOUGHT.split() * self.thoughts)[:budget] if think or not self.obeys else []
        answer = SQL.split()[: max(0, limit - len(reasoning))]
        ended = "stop" if answer == SQL.split() else "length"
        return " ".join(reasoning[:limit]), " ".join(answer), ended

    def count(self, body):
        return sum(len(message["content"].split()) for message in body["messages"])


@dataclass
class Ollama(Thinker):
    name: str = "qwen3:4b"
    version: str = "0.20.0"
    can_think: bool = True
    has_open_tag: bool = False
    """Whether its template always opens the tag. Told not to think, it then does so in the text."""

    def __call__(self, call):
        if call.path == "/api/version":
            return 200, {"version": self.version}
        if call.path == "/api/tags":
            return 200, {"models": [{"name": self.name}]}
        if call.path != "/api/chat":
            return NOT_FOUND
        body, options = call.body, call.body["options"]
        if body["model"] != self.name:
            return 404, {"error": f"model '{body['model']}' not found"}
        if body.get("think") and not self.can_think:
            return 400, {"error": f'"{self.name}" does not support thinking'}
        too_long = self.count(body) > options.get("num_ctx", self.context)
        if too_long and not body.get("truncate", True):
            return 400, {"error": "the input length exceeds the context length"}
        think = body.get("think", self.can_think)
        thinking, content, ended = self.reply(think, options["num_predict"])
        if self.has_open_tag and thinking and not think:
            thinking, content = "", thinking + (content and f"\n</think>\n\n{content}")
        line = {"message": {"content": content, "thinking": thinking}, "done_reason": ended}
        return 200, b'{"done": false}\n{"done": true}\n' if body.get("stream", True) else line


@dataclass
class Router(Thinker):
    """OpenAI-compatible, strict about fields, and silent about a prompt that it cuts."""

    reasoning_in: str = "reasoning_content"
    """A field of the message; or `tags` in its content; or there with a `closing tag` only."""
    others: tuple[str, ...] = ()
    prefix: str = "/v1"
    owner = "provider"

    def __call__(self, call):
        if call.path == f"{self.prefix}/models":
            names = [self.name, *self.others]
            return 200, {"data": [{"id": name, "owned_by": self.owner} for name in names]}
        return self.chat(call.body) if call.path == f"{self.prefix}/chat/completions" else NOT_FOUND

    def chat(self, body):
        known = {"model", "messages", "max_tokens", "temperature", "top_p", "seed"}
        if unknown := body.keys() - known:
            return 400, {"error": {"message": f"Unrecognized request argument: {unknown}"}}
        return self.completion(body, think="/no_think" not in body["messages"][-1]["content"])

    def completion(self, body, think, budget=None):
        reasoning, content, ended = self.reply(think, body["max_tokens"], budget)
        message = {"content": content or None, self.reasoning_in: reasoning}
        if self.reasoning_in in ("tags", "closing tag"):
            opening = "<think>\n" if self.reasoning_in == "tags" else ""
            closing = f"\n</think>\n\n{content}" if content else ""
            message = {"content": opening + reasoning + closing, "reasoning": None}
        usage = {"prompt_tokens": min(self.count(body), self.context)}
        return 200, {"choices": [{"message": message, "finish_reason": ended}], "usage": usage}


@dataclass
class VLLM(Router):
    """With its reasoning in tags, it stands for a server that has no reasoning parser."""

    reasoning_in: str = "reasoning"
    owner = "vllm"

    def chat(self, body):
        if self.count(body) > self.context:
            said = f"This model's maximum context length is {self.context} tokens."
            return 400, {"error": {"message": said}}
        if "thinking_token_budget" in body and self.reasoning_in == "tags":
            said = "thinking_token_budget is set but reasoning_config is not configured."
            return 400, {"error": {"message": said}}
        think = body.get("chat_template_kwargs", {}).get("enable_thinking", True)
        return self.completion(body, think, body.get("thinking_token_budget"))


@dataclass
class HiddenThinker(Router):
    """OpenAI's reasoning models: they always think, show none of it, and refuse old fields."""

    name: str = "o4-mini"
    fails_when_spent: bool = False

    def chat(self, body):
        refusals = {
            "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
            "top_p": "Unsupported parameter: 'top_p' is not supported with this model.",
        }
        for field in refusals.keys() & body.keys():
            return 400, {"error": {"message": refusals[field]}}
        reasoning, content, ended = self.reply(True, body["max_completion_tokens"])
        if self.fails_when_spent and not content:
            said = "Could not finish the message because max_tokens or model output limit was "
            return 400, {"error": {"message": said + "reached."}}
        usage = {"completion_tokens_details": {"reasoning_tokens": len(reasoning.split())}}
        choice = {"message": {"content": content}, "finish_reason": ended}
        return 200, {"choices": [choice], "usage": usage}


@dataclass
class Llama(Thinker):
    """llama-server with Qwen3's template or, if it does not obey, one that always opens the tag."""

    def __call__(self, call):
        body = call.body
        if call.path == "/props":
            return 200, {"default_generation_settings": {}, "model_path": "C:\\m\\Qwen3-4B.gguf"}
        if call.path == "/apply-template":
            think = body.get("chat_template_kwargs", {}).get("enable_thinking", True)
            tail = "<think>\n" if not self.obeys else "" if think else "<think>\n\n</think>\n\n"
            return 200, {"prompt": f"user: {body['messages'][-1]['content']}\nassistant\n{tail}"}
        _, closed, started = body["prompt"].rpartition("</think>\n\n")
        thinking = f"{' '.join([THOUGHT] * self.thoughts)} </think>\n\n{SQL}"
        words = (SQL.removeprefix(started) if closed else thinking).split(" ")
        text = " ".join(words[: body["n_predict"]])
        for stop in body.get("stop", []):
            if stop in text:
                return 200, {"content": text.partition(stop)[0], "stop_type": "word"}
        ended = "limit" if len(words) > body["n_predict"] else "eos"
        return 200, {"content": text, "stop_type": ended}
