"""The HTTP API and the page that uses it. Its modules need the `web` extra."""
