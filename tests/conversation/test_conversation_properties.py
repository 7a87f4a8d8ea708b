from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rosesql
from rosesql.errors import UnfinishedError
from rosesql.linking.lexicon import CUES, FILLER

NAMES = "employees salary name departments orders status price products manager hire date".split()
VALUES = ["Engineering", "Hardware", "pending", "Germany", "Narnia", "3", "2024", "last month"]
MARKS = ["?", ",", "|", '"', "'", "%", "-", ".", "1", "undo", "why", "no,"]
WORDS = st.one_of(
    *map(st.sampled_from, (NAMES, NAMES, VALUES, MARKS, sorted(CUES), sorted(FILLER)))
)
QUESTIONS = st.one_of(st.lists(WORDS, max_size=9).map(" ".join), st.text(max_size=20))


class Speechless:
    name = "smollm-speechless"
    takes_grammar = True

    def complete(self, request):
        raise UnfinishedError("The model did not finish.")

    def close(self):
        pass


@settings(max_examples=120, suppress_health_check=list(HealthCheck))
@given(st.lists(QUESTIONS, min_size=1, max_size=5))
def test_any_words_get_a_reply_whose_queries_run(questions):
    with rosesql.connect(None, Speechless()) as database:
        chat = database.conversation()
        for question in questions:
            reply = chat.ask(question)
            assert reply.message
            if reply.kind == "answer":
                assert database.sql(reply.sql).rows == reply.rows
            for option in reply.options:
                assert database.sql(option.sql).kind == "answer"
