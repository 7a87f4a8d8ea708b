{{ config(materialized='table', alias='invoices') }}
select * from {{ ref('raw_invoices') }}
