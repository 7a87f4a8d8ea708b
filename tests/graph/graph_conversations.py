"""Conversations over social.cypher. A turn holds when it has exactly its rows, in any order."""

from collections import Counter

import rosesql

CONVERSATIONS = {
    "follow-ups along a relationship": [
        ("Names of the people who live in Oslo", [["Ada"], ["Ben"], ["Cleo"]]),
        ("just those with age over 30", [["Ada"], ["Ben"]]),
        ("how many are there?", [[2]]),
        ("and Lima?", [[1]]),
    ],
    "a hierarchy": [
        ("Who reports to Ada?", [["Ben"]]),
        ("directly or not", [["Ben"], ["Cleo"], ["Dev"]]),
        ("how many are there?", [[3]]),
    ],
    "a relationship with a property and a cycle": [
        ("Who follows Ada?", [["Cleo"], ["Dev"]]),
        ("Who has the most followers?", [["Ada"]]),
        ("Who does Eli follow, directly or not?", [["Ada"], ["Ben"], ["Cleo"], ["Dev"]]),
    ],
    "dates": [("How many follows are there?", [[5]]), ("How many follows since 2024?", [[3]])],
}
NEEDS_THE_MODEL = [("What is the average savings of persons?", [[5.25]])]


def play(path, turns, model):
    with rosesql.connect(path, model) as database:
        chat = database.conversation()
        for question, rows in turns:
            reply = chat.ask(question)
            seen = f"{question!r} got {reply.kind}: {reply.message} {reply.query}"
            assert (reply.kind, reply.language) == ("answer", "cypher"), seen
            assert Counter(map(tuple, reply.rows)) == Counter(map(tuple, rows)), seen
