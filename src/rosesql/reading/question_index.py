"""The embedded questions of a set of worked turns."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from rosesql.indexing.cache import remembered
from rosesql.models.embedder import Embedder, Vectors
from rosesql.models.shared_folder import shared_folder
from rosesql.reading.trajectories import Trajectory, bank


@dataclass(frozen=True, eq=False)
class QuestionIndex:
    trajectories: Sequence[Trajectory]
    vectors: Vectors


def index_of(
    trajectories: Sequence[Trajectory], embedder: Embedder, folder: Path | None = None
) -> QuestionIndex:
    """Embedding a bank takes seconds, so its vectors are kept on disk."""

    def embed() -> bytes:
        return embedder.embed([each.masked for each in trajectories]).tobytes()

    digest = hashlib.sha256(repr((embedder.name, trajectories)).encode()).hexdigest()
    data = remembered(f"trajectories:{digest}", (digest,), bytes, embed, folder)
    return QuestionIndex(
        trajectories, np.frombuffer(data, np.float32).reshape(len(trajectories), -1)
    )


@cache
def bank_index(embedder: Embedder) -> QuestionIndex:
    """It holds nothing of the user's, and so is kept with the models."""
    return index_of(bank(), embedder, shared_folder() / "vectors")
