"""Each kind of server, against a stand-in."""

from dataclasses import replace

import pytest
from stand_ins import SQL, THOUGHT, VLLM, HiddenThinker, Llama, Ollama, Router

from rosesql.errors import ModelError, UnfinishedError
from rosesql.models.base import Request

ASK = Request(({"role": "user", "content": "Names?"},), start="SELECT")
THINK = replace(ASK, thinking_tokens=100)
LONG = Request(({"role": "user", "content": "word " * 9000},))
GRAMMAR = 'root ::= " name FROM " table\ntable ::= "t" | "u"'
SERVERS = {
    "Ollama": Ollama(),
    "Ollama, with a model that cannot think": Ollama(can_think=False),
    "Ollama, with a template that opens the tag": Ollama(name="any", has_open_tag=True),
    "vLLM": VLLM(),
    "vLLM, with a template that opens the tag": VLLM(name="any", reasoning_in="closing tag"),
    "vLLM without a reasoning parser": VLLM(reasoning_in="tags"),
    "reasoning_content": Router(),
    "reasoning": Router(reasoning_in="reasoning"),
    "tags": Router(reasoning_in="tags"),
    "closing tag": Router(reasoning_in="closing tag"),
    "llama-server": Llama(),
}
each_server = pytest.mark.parametrize("stand_in", SERVERS.values(), ids=SERVERS)


@each_server
@pytest.mark.parametrize("asked", [ASK, THINK], ids=["not thinking", "thinking"])
def test_the_reply_is_the_query_without_the_reasoning(serve, load, stand_in, asked):
    assert load(serve(stand_in).url).complete(asked) == SQL


@each_server
def test_thinking_is_off_and_decoding_greedy_unless_asked(serve, load, stand_in):
    server = serve(replace(stand_in, thoughts=9999))
    assert load(server.url).complete(ASK) == SQL
    sent = server.calls[-1].body
    assert sent.get("options", sent)["temperature"] == 0


@each_server
def test_a_model_that_thinks_unasked_still_answers(serve, load, stand_in):
    server = serve(replace(stand_in, obeys=False, thoughts=100))
    assert load(server.url).complete(ASK) == SQL


@pytest.mark.parametrize(
    "stand_in",
    [
        HiddenThinker(thoughts=100),
        HiddenThinker(thoughts=100, fails_when_spent=True),
        Ollama(has_open_tag=True, obeys=False, thoughts=100),
    ],
    ids=["hidden", "hidden, with an error", "untagged"],
)
def test_what_a_model_needs_is_learnt_once(serve, load, stand_in):
    model = load((server := serve(stand_in)).url)
    assert model.complete(ASK) == SQL
    server.calls.clear()
    assert (model.complete(ASK), len(server.calls)) == (SQL, 1)


def test_a_model_that_is_known_not_to_think_gets_no_more_room(serve, load):
    model = load((server := serve(Ollama())).url)
    model.complete(ASK)
    server.calls.clear()
    with pytest.raises(UnfinishedError):
        model.complete(replace(ASK, max_tokens=2))
    assert len(server.calls) == 1


@each_server
def test_a_reply_that_was_cut_is_no_answer(serve, load, stand_in):
    with pytest.raises(UnfinishedError, match="ran out of tokens"):
        load(serve(stand_in).url).complete(replace(ASK, max_tokens=2))


@pytest.mark.parametrize(
    ("stand_in", "switch"),
    [
        (Ollama(), lambda sent: sent["think"]),
        (VLLM(), lambda sent: sent["chat_template_kwargs"]["enable_thinking"]),
        (Router(), lambda sent: sent["messages"][-1]["content"] == "Names? /think"),
    ],
    ids=["Ollama", "vLLM", "router"],
)
def test_thinking_is_switched_on_and_is_not_greedy(serve, load, stand_in, switch):
    load((server := serve(stand_in)).url).complete(THINK)
    sent = server.calls[-1].body
    assert switch(sent) is True
    assert sent.get("options", sent)["temperature"] == 0.6


def test_an_ollama_that_would_cut_a_prompt_in_silence_is_refused(serve, load):
    with pytest.raises(ModelError, match="Upgrade Ollama"):
        load(serve(Ollama(version="0.11.10")).url)


def test_other_models_get_no_thinking_switch(serve, load):
    load((server := serve(Router("Qwen/Qwen3-4B-Instruct-2507"))).url).complete(ASK)
    assert server.calls[-1].body["messages"] == list(ASK.messages)


def test_vllm_ends_thinking_at_the_budget_and_takes_the_grammar(serve, load):
    server = serve(VLLM(thoughts=9999))
    assert load(server.url).complete(replace(THINK, grammar=GRAMMAR)) == SQL
    assert server.calls[-1].body["structured_outputs"] == {
        "grammar": 'root ::= "SELECT" " name FROM " table\ntable ::= "t" | "u"'
    }


def test_llama_server_thinks_freely_within_the_budget_and_is_then_constrained(serve, load):
    server = serve(Llama(thoughts=9999))
    assert load(server.url).complete(replace(ASK, thinking_tokens=6, grammar=GRAMMAR)) == SQL
    thinking, answering = (call.body for call in server.calls[-2:])
    assert "grammar" not in thinking
    assert (thinking["temperature"], thinking["top_k"], thinking["min_p"]) == (0.6, 20, 0)
    assert answering["grammar"] == GRAMMAR
    assert answering["prompt"].endswith(f"assistant\n<think>\n{THOUGHT}\n</think>\n\nSELECT")


@pytest.mark.parametrize("stand_in", [Ollama(), VLLM()], ids=["Ollama", "vLLM"])
def test_a_prompt_over_the_context_fails_that_request_only(serve, load, stand_in):
    model = load(serve(stand_in).url)
    with pytest.raises(UnfinishedError, match="Start a new conversation"):
        model.complete(LONG)
    assert model.complete(ASK) == SQL


def test_a_prompt_that_was_cut_in_silence_is_noticed(serve, load):
    with pytest.raises(ModelError, match="cut the prompt to 4096 tokens"):
        load(serve(Router()).url).complete(LONG)


@pytest.mark.parametrize(
    ("stand_in", "path", "name", "takes_grammar"),
    [
        (Llama(), "/v1", "Qwen3-4B", True),
        (Ollama(), "/v1/", "qwen3:4b", False),
        (VLLM(), "/v1/chat/completions", "Qwen/Qwen3-4B", True),
        (Router(prefix="/provider/v1"), "/provider/v1", "Qwen/Qwen3-4B", False),
        (Router(prefix="/v1beta/openai"), "/v1beta/openai", "Qwen/Qwen3-4B", False),
    ],
)
def test_kind_and_name_are_found_from_any_usual_url(
    serve, load, stand_in, path, name, takes_grammar
):
    model = load(serve(stand_in).url + path)
    assert (model.name, model.takes_grammar, model.complete(ASK)) == (name, takes_grammar, SQL)


def test_a_server_with_several_models_needs_a_name(serve, load, monkeypatch):
    server = serve(Router(others=("b", "c", "d")))
    monkeypatch.setenv("ROSESQL_MODEL", server.url)
    with pytest.raises(ModelError, match=r"offers 4 models, such as .*--model-name"):
        load(None)
    load(None, "Qwen/Qwen3-8B:cheapest").complete(ASK)
    assert server.calls[-1].body["model"] == "Qwen/Qwen3-8B:cheapest"


def test_a_wrong_name_says_what_to_check(serve, load):
    with pytest.raises(ModelError, match=r"'qwen' not found.*--model-name"):
        load(serve(Ollama()).url, "qwen").complete(ASK)


@pytest.mark.parametrize(
    "body",
    [
        b"<html>",
        [],
        {"choices": []},
        {"choices": [None]},
        {"choices": [{"message": {"content": 1}}]},
    ],
)
def test_a_page_that_is_no_model_server(serve, load, body):
    with pytest.raises(ModelError, match="Check the URL"):
        load(serve(lambda call: (200, body)).url, "any").complete(ASK)


@pytest.mark.parametrize(("drafted", "probabilities"), [(0, (1.0,)), (3, ())])
def test_a_reply_with_drafted_tokens_has_no_probability(serve, load, drafted, probabilities):
    def scoring(call):
        status, reply = Llama()(call)
        scores = [{"id": 1, "token": " name", "logprob": 0.0}]
        timings = {"draft_n_accepted": drafted}
        return status, reply | {"completion_probabilities": scores, "timings": timings}

    assert load(serve(scoring).url).complete(ASK).probabilities == probabilities
