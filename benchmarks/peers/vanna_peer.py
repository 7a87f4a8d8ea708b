"""Vanna as in its guide to SQLite, OpenAI and ChromaDB: trained on the DDL, then asked.

History reaches it in both of its ways: a follow-up is merged with the question before, as its web
app does, and `ask` keeps each query that found rows as an example for later prompts.
"""

from pathlib import Path

import pandas as pd
from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2
from huggingface_hub import hf_hub_download
from openai import OpenAI
from vanna.legacy.chromadb import ChromaDB_VectorStore
from vanna.legacy.openai import OpenAI_Chat
from worker import MODEL, reading, serve


class HubMiniLM(ONNXMiniLM_L6_V2):
    """Chroma's default embedding model, taken from the model hub instead of Chroma's own host."""

    DOWNLOAD_PATH = Path("embedding")

    def _download_model_if_not_exists(self) -> None:
        folder = self.DOWNLOAD_PATH / self.EXTRACTED_FOLDER_NAME
        if not folder.exists():
            folder.mkdir(parents=True)
            for file in ("onnx/model.onnx", "tokenizer.json"):
                cached = hf_hub_download("Xenova/all-MiniLM-L6-v2", file)
                (folder / Path(file).name).symlink_to(cached)


class LocalVanna(ChromaDB_VectorStore, OpenAI_Chat):
    def __init__(self, database: Path, client: OpenAI) -> None:
        config = {
            "model": MODEL,
            "dialect": "SQLite",
            "client": "in-memory",
            "embedding_function": HubMiniLM(),
        }
        ChromaDB_VectorStore.__init__(self, config=config)
        OpenAI_Chat.__init__(self, client=client, config=config)
        self._database = database
        self.run_sql_is_set = True

    def run_sql(self, sql: str) -> pd.DataFrame:
        # Its own connect_to_sqlite cannot open a file read-only.
        with reading(self._database) as connection:
            return pd.read_sql_query(sql, connection)


class VannaPeer:
    def __init__(self, database: Path, client: OpenAI) -> None:
        self._vanna = LocalVanna(database, client)
        self._last_question: str | None = None
        for ddl in self._vanna.run_sql("SELECT sql FROM sqlite_master WHERE sql NOT NULL")["sql"]:
            self._vanna.train(ddl=ddl)

    def start(self) -> None:
        self._last_question = None
        self._vanna.remove_collection("sql")

    def ask(self, question: str) -> tuple[str, str | None]:
        whole = self._vanna.generate_rewritten_question(self._last_question, question)
        self._last_question = whole
        sql, rows, _ = self._vanna.ask(
            whole, print_results=False, visualize=False, allow_llm_to_see_data=True
        )
        return ("error" if rows is None else "answer"), sql


if __name__ == "__main__":
    serve(VannaPeer)
