from collections import Counter

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scripted import REPLIES, question_in, reply_to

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
ON_THE_DEMO = [reply for reply in REPLIES.values() if "sales" not in reply]
WRITTEN = st.sampled_from([*ON_THE_DEMO, None, "", "SELECT", "SELECT (", "DEFINE", "EITHER"])


class Erratic:
    """Its reply is any of the scripted ones, or a failure, whatever it is asked."""

    name = "smollm-erratic"
    takes_grammar = True

    def __init__(self):
        self.reply = None

    def complete(self, request):
        if self.reply is None:
            raise UnfinishedError("The model did not finish.")
        return reply_to(request.messages, {question_in(request.messages): self.reply})

    def close(self):
        pass


def test_any_words_and_any_reply_give_queries_that_run():
    model, kinds = Erratic(), Counter()

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(QUESTIONS, WRITTEN), min_size=1, max_size=5))
    def converse(turns):
        chat = database.conversation()
        for question, model.reply in turns:
            reply = chat.ask(question)
            kinds[reply.kind] += 1
            assert reply.message
            if reply.kind == "answer":
                assert database.sql(reply.sql).rows == reply.rows
            for option in reply.options:
                assert database.sql(option.sql).kind == "answer"

    with rosesql.connect(None, model) as database:
        converse()
    assert kinds["answer"] >= kinds.total() / 5, kinds
