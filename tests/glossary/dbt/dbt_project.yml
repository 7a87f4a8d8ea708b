# manifest.json is what dbt-core 1.11 and dbt-duckdb 1.12 wrote for this project, less its macros, docs and paths:
#   dbt build --profiles-dir .
name: billing
profile: billing
flags:
  send_anonymous_usage_stats: false
