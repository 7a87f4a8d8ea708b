from scripted import ScriptedModel

import rosesql

SETUP = """
CREATE TABLE jobs (id INTEGER PRIMARY KEY, crew TEXT, price INTEGER, cost INTEGER);
INSERT INTO jobs VALUES (1, 'East', 50, 20), (2, 'East', 10, 15), (3, 'West', 30, 5);
"""
REPLIES = {
    "surplus is price minus cost": "DEFINE surplus = price - cost",
    "surplus per gang": "SELECT crew, surplus FROM jobs GROUP BY crew",
    "total surplus": "SELECT sum(surplus) FROM jobs",
}


def test_a_saved_metric_holds_for_the_next_connection(make_database):
    path = make_database(SETUP)
    glossary = path.with_name(f"{path.name}.glossary")
    glossary.write_text("format 1\n# Ours\nsynonym jobs.crew: gang\n")
    with rosesql.connect(path, ScriptedModel(table=REPLIES)) as database:
        chat = database.conversation()
        chat.ask("surplus is price minus cost")
        assert glossary.name in chat.ask("save it to the glossary").message
    assert glossary.read_text().startswith("format 1\n# Ours\nsynonym jobs.crew: gang\n")
    with rosesql.connect(path, ScriptedModel(table=REPLIES)) as database:
        assert database.conversation().ask("surplus per gang").rows == [["East", 25], ["West", 25]]


def test_a_metric_that_is_not_saved_stays_in_its_conversation(make_database):
    with rosesql.connect(make_database(SETUP), ScriptedModel(table=REPLIES)) as database:
        chat = database.conversation()
        chat.ask("surplus is price minus cost")
        assert chat.ask("total surplus").rows == [[50]]
        assert database.conversation().ask("total surplus").kind == "unanswerable"
