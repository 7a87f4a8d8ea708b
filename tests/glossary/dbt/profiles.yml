billing:
  target: dev
  outputs:
    dev: { type: duckdb, path: billing.duckdb }
