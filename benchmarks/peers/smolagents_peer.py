"""A CodeAgent as in smolagents' text-to-SQL example: one tool, described with the schema.

History is the agent's own memory, kept by `reset=False`. Its reply is prose or a value, so the
query that is scored is the last one that the tool ran successfully in the turn.
"""

from pathlib import Path

from openai import OpenAI
from smolagents import CodeAgent, LogLevel, OpenAIModel, Tool
from smolagents.utils import truncate_content
from worker import MODEL, reading, serve

STEPS = 3
RESULT_CHARACTERS = 1000


class SqlEngine(Tool):
    name = "sql_engine"
    output_type = "string"

    def __init__(self, database: Path) -> None:
        super().__init__()
        self.description = (
            "Runs a SQL query on the SQLite database, and returns the rows as one string.\n"
            f"These are the tables:\n\n{_describe_tables(database)}"
        )
        self.inputs = {"query": {"type": "string", "description": "A valid SQLite query."}}
        self.last_query: str | None = None
        self._database = database

    def forward(self, query: str) -> str:
        with reading(self._database) as connection:
            rows = "\n".join(map(str, connection.execute(query)))
        self.last_query = query
        # One long result would fill the context for the rest of the conversation.
        return truncate_content(rows, RESULT_CHARACTERS)


class AgentPeer:
    def __init__(self, database: Path, client: OpenAI) -> None:
        self._tool = SqlEngine(database)
        self._model = OpenAIModel(MODEL, client=client, api_key=client.api_key)

    def start(self) -> None:
        # A new agent, because a reset one keeps its interpreter's variables.
        self._agent = CodeAgent(
            [self._tool], self._model, max_steps=STEPS, verbosity_level=LogLevel.OFF
        )

    def ask(self, question: str) -> tuple[str, str | None]:
        self._tool.last_query = None
        self._agent.run(question, reset=False)
        sql = self._tool.last_query
        return ("error" if sql is None else "answer"), sql


def _describe_tables(database: Path) -> str:
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    descriptions = []
    with reading(database) as connection:
        for (table,) in connection.execute(tables):
            columns = connection.execute("SELECT name, type FROM pragma_table_info(?)", [table])
            lines = [f"  - {name}: {declared}" for name, declared in columns]
            descriptions.append("\n".join([f"Table '{table}':", "Columns:", *lines]))
    return "\n\n".join(descriptions)


if __name__ == "__main__":
    serve(AgentPeer)
