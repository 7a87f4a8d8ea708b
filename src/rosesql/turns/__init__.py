"""The types that pass between the steps of a turn."""
