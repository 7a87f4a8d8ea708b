"""Joins, spellings, checks and evidence for any proposal, whoever made it."""
