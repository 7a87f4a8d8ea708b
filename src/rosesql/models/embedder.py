"""Turns short texts into unit vectors, so that alike meanings lie close together."""

import logging
import re
import zlib
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rosesql.errors import ModelError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_LONGEST_TOKENS = 128
_BUCKETS = 1024
_LONGEST_PLAIN_WORD = 7

Vectors = NDArray[np.float32]
_log = logging.getLogger(__name__)


class Embedder(Hashable, Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text."""

    def knows(self, word: str) -> bool:
        """Whether it is an English word, as far as the embedder can tell."""


@cache
def load_embedder() -> Embedder:
    """A machine with no way to the hub can still use a model that it was given."""
    try:
        return _MiniLM()
    except ModelError:
        _log.info("%s cannot be fetched, so examples are matched by their words.", REPOSITORY)
        return BagOfWords()


class _MiniLM:
    name = REPOSITORY

    def __init__(self) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        from rosesql.models.files import small_file

        tokenizer = Tokenizer.from_file(small_file(REPOSITORY, "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_LONGEST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Idle threads would spin, and take the processor from the language model.
        options.intra_op_num_threads = 1
        weights = small_file(REPOSITORY, "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One at a time, since a quantised model's output depends on the rest of its batch."""
        return _unit(np.array([self._mean(text) for text in texts], np.float32))

    def knows(self, word: str) -> bool:
        """A long word may be a stem and an ending. Two more pieces mark the start and the end."""
        return len(self._tokenizer.encode(word).ids) <= 3 + (len(word) > _LONGEST_PLAIN_WORD)

    def _mean(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(self._session.run(None, inputs)[0][0].mean(axis=0))


class BagOfWords:
    name = "bag of words"

    def embed(self, texts: Sequence[str]) -> Vectors:
        counts = np.zeros((len(texts), _BUCKETS), np.float32)
        for row, text in enumerate(texts):
            words = re.findall(r"\w+", text.lower())
            for feature in (*words, *map(" ".join, pairwise(["", *words]))):
                counts[row, zlib.crc32(feature.encode()) % _BUCKETS] += 1
        return _unit(counts)

    def knows(self, word: str) -> bool:
        return bool(re.search("[aeiouy]", word))


def _unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
