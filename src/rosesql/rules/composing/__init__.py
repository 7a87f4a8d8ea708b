"""Step 4, compose: from the chosen roles and the earlier turn to a whole state."""
