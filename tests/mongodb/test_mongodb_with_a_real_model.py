from mongo_shop import NEEDS_THE_MODEL, TURNS, hold
from real_models import SMALL, model_or_skip


def test_a_conversation_holds_with_the_real_model():
    hold(TURNS, model_or_skip(SMALL))


def test_a_word_that_only_the_model_knows():
    hold([NEEDS_THE_MODEL], model_or_skip(SMALL))
