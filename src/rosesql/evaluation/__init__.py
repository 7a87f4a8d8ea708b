"""Measures accuracy on public multi-turn data sets."""
