"""The role state and everything that can be done with it. No I/O and no model."""
