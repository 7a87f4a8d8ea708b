"""The short SQL in which the model reads and writes a role state.

It is SQLite's, with joins implied, periods named, and a function for each typed operation.
"""

DIALECT = "sqlite"
