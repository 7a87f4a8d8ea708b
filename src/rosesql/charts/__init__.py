"""Charts: chosen from an answer's roles, and drawn by Vega-Lite."""
