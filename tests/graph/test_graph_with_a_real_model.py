import pytest
from graph_conversations import CONVERSATIONS, NEEDS_THE_MODEL, play
from real_models import SMALL, model_or_skip

CASES = CONVERSATIONS | {"a word that only the model knows": NEEDS_THE_MODEL}


@pytest.mark.parametrize("name", CASES)
def test_a_conversation_holds_on_a_graph_with_the_real_model(social, name):
    play(social, CASES[name], model_or_skip(SMALL))
