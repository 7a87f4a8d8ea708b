-- Monday's numbers; run by hand.
SET search_path = analytics;

SELECT strftime('%Y-%m', i.paid_on) AS month, SUM(i.amount) AS revenue
FROM invoices i JOIN accounts a ON a.id = i.account_id
WHERE i.status = 'paid' AND a.is_test = 0 GROUP BY 1;

WITH north AS (
    SELECT a.name, SUM(i.amount) AS revenue, COUNT(DISTINCT i.id) AS bills
    FROM accounts a, invoices i
    WHERE i.account_id = a.id AND i.status = 'paid' AND a.region = 'North' AND a.is_test = 0
      AND i.paid_on >= '2025-02-01'
    GROUP BY a.name
)
SELECT name, MAX(revenue) AS best FROM north GROUP BY name;

SELECT SUM(r.amount) AS total FROM refunds r JOIN wallets w ON r.refunded_on = w.seen_on;
SELECT SUM(held) AS total FROM wallets;
SELECT COUNT(*) FROM gone;
