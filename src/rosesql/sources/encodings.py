"""Tells how a text file is encoded."""

import codecs

import chardet


def detect_encoding(sample: bytes) -> str:
    """Python's name for the likeliest encoding."""
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return codecs.lookup(found["encoding"] or "utf-8").name
