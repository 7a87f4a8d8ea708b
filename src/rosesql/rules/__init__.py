"""A hand-written reader: a second opinion that costs milliseconds."""
