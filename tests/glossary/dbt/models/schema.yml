version: 2
seeds:
  - name: accounts
    description: Companies that use the product
    columns:
      - name: id
        data_tests: [unique, not_null]
      - name: plan
        description: |
          What the account
          pays for
        data_tests:
          - accepted_values: { arguments: { values: [free, pro, enterprise] } }
      - name: region
        description: No longer there
models:
  - name: fct_invoices
    description: One row for each bill
    columns:
      - name: payer
        data_tests:
          - relationships: { arguments: { to: ref('accounts'), field: id } }
  - name: calendar
    time_spine: { standard_granularity_column: date_day }
    columns:
      - { name: date_day, granularity: day }
semantic_models:
  - name: accounts
    model: ref('accounts')
    entities:
      - { name: account, type: primary, expr: id }
    dimensions:
      - { name: plan, type: categorical }
      - { name: size_band, type: categorical, expr: "case when seats >= 10 then 'large' else 'small' end" }
  - name: invoices
    model: ref('fct_invoices')
    defaults: { agg_time_dimension: paid }
    entities:
      - { name: invoice, type: primary, expr: id }
      - { name: account, type: foreign, expr: payer }
    dimensions:
      - { name: paid, type: time, expr: paid_on, type_params: { time_granularity: day } }
      - { name: issued_on, type: time, type_params: { time_granularity: day } }
      - { name: state, type: categorical }
    measures:
      - { name: amount, agg: sum }
      - { name: billed, agg: sum, expr: amount, agg_time_dimension: issued_on }
      - { name: payers, agg: count_distinct, expr: payer }
      - { name: bills, agg: sum, expr: "1" }
  - name: balances
    model: ref('balances')
    defaults: { agg_time_dimension: taken_on }
    entities:
      - { name: balance, type: primary, expr: id }
      - { name: account, type: foreign, expr: account_id }
    dimensions:
      - { name: taken_on, type: time, type_params: { time_granularity: day } }
    measures:
      - { name: held, agg: sum, non_additive_dimension: { name: taken_on, window_choice: max } }
metrics:
  - name: revenue
    label: Revenue
    type: simple
    type_params: { measure: amount }
    filter: "{{ Dimension('invoice__state') }} = 'paid'"
  - name: pro_billings
    label: Pro billings
    type: simple
    type_params: { measure: { name: billed, filter: "{{ Dimension('account__plan') }} = 'pro'" } }
  - { name: payers, label: Payers, type: simple, type_params: { measure: payers } }
  - { name: bills, label: Bills, type: simple, type_params: { measure: bills } }
  - { name: credit, label: Credit, type: simple, type_params: { measure: held } }
  - { name: arpa, label: ARPA, type: ratio, type_params: { numerator: revenue, denominator: payers } }
  - name: revenue_with_tax
    label: Revenue with tax
    type: derived
    type_params: { expr: net * 1.2, metrics: [{ name: revenue, alias: net }] }
  - name: revenue_growth
    label: Revenue growth
    type: derived
    type_params:
      expr: revenue - before
      metrics: [{ name: revenue }, { name: revenue, alias: before, offset_window: 1 month }]
  - { name: revenue_to_date, label: Revenue to date, type: cumulative, type_params: { measure: amount } }
