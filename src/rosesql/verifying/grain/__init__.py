"""Marks the figures that plain SQL would get wrong. The compiler then writes them rightly.

A mark is part of the state, so given SQL and saved states, which have none, keep their meaning.
"""
