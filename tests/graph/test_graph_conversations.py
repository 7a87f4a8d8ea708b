import pytest
from graph_conversations import CONVERSATIONS, NEEDS_THE_MODEL, play
from scripted import ScriptedModel


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_a_conversation_holds_on_a_graph(social, name):
    play(social, CONVERSATIONS[name], ScriptedModel(*["none"] * 10))


def test_the_model_is_asked_about_a_word_that_the_graph_lacks(social):
    model = ScriptedModel("balance", "yes", "yes")
    play(social, NEEDS_THE_MODEL, model)
    assert "savings" in model.requests[0].messages[-1]["content"]
