"""Compares candidates by their results, and answers, asks or declines."""
