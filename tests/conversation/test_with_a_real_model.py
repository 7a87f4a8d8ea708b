"""The one conversation with the default model. On two cores it takes minutes, so keep it short."""

from datetime import date

from real_models import SMALL, model_or_skip

import rosesql


def test_the_demos_example_turns_and_an_everyday_wording():
    with rosesql.connect(None, model_or_skip(SMALL)) as database:
        chat = database.conversation(today=date(2026, 12, 31))
        vague = chat.ask("Show me the top employees")
        assert vague.kind == "clarify", vague.message
        ranked = chat.ask("By salary, in Engineering")
        assert "'Engineering'" in ranked.sql
        assert "Ingrid Halloway" in ranked.rows[0]
        [spender] = chat.ask("Which customer spent the most?").rows
        assert "Corvane Health" in spender
        assert chat.ask("What's the customer satisfaction score?").kind == "unanswerable"
        assert chat.ask("How many folks do we employ").rows == [[12]]
