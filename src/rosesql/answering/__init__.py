"""The reading in English, its notes and its audit."""
