-- An office coffee supplier: machines on contract, and supplies to order. Made-up data, 2023-01 to 2025-03-30.
-- Planted: portal orders shrink to 30% in 2024-10. Even: every order is 25% larger in 2024-06.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, region TEXT NOT NULL, industry TEXT NOT NULL);
CREATE TABLE plans (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE contracts (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  plan_id INTEGER NOT NULL REFERENCES plans(id), start_date DATE NOT NULL, end_date DATE, monthly_fee REAL NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  order_date DATE NOT NULL, channel TEXT NOT NULL, amount REAL NOT NULL);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders(id),
  refund_date DATE NOT NULL, reason TEXT NOT NULL, amount REAL NOT NULL);
CREATE TABLE leads (id INTEGER PRIMARY KEY, source TEXT NOT NULL);
CREATE TABLE lead_events (id INTEGER PRIMARY KEY, lead_id INTEGER NOT NULL REFERENCES leads(id),
  event_type TEXT NOT NULL, occurred_at TIMESTAMP NOT NULL);
CREATE TABLE support_cases (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  opened_on DATE NOT NULL, priority TEXT NOT NULL, resolution_hours REAL);

-- Four scrambled numbers for each i.
CREATE TEMP TABLE dice (i INTEGER PRIMARY KEY, a, b, c, d);
WITH RECURSIVE n(i, x) AS (SELECT 0, 20230101 UNION ALL SELECT i + 1, x * 48271 % 2147483647 FROM n WHERE i < 13000)
INSERT INTO dice SELECT i, x / 7, x * x % 2147483629 / 7, x * (x / 3) % 2147483587 / 7, x * (x / 5) % 2147483579 / 7 FROM n;

INSERT INTO customers SELECT i, printf('Account %03d', i),
  CASE a % 4 WHEN 0 THEN 'North' WHEN 1 THEN 'South' WHEN 2 THEN 'East' ELSE 'West' END,
  CASE b % 4 WHEN 0 THEN 'Legal' WHEN 1 THEN 'Healthcare' WHEN 2 THEN 'Technology' ELSE 'Education' END
FROM dice WHERE i BETWEEN 1 AND 420;
INSERT INTO plans VALUES (1, 'Compact'), (2, 'Standard'), (3, 'Barista');

INSERT INTO contracts
SELECT i, k, p, s, CASE WHEN d % 10 < 6 AND e <= '2025-03-30' THEN e END, 40 + 55 * p + d / 10 % 8 * 5
FROM (SELECT *, date(s, (100 + c % 420) || ' days') AS e FROM (
  SELECT i - 500 AS i, (i - 501) % 420 + 1 AS k, 1 + a % 3 AS p, c, d,
    date('2023-01-02', ((i - 501) % 420 * 790 / 420 + (i > 920) * (b % 300)) || ' days') AS s
  FROM dice WHERE i BETWEEN 501 AND 1060));

-- A customer orders in some of the months after joining. June 2024 repeats May's orders.
WITH RECURSIVE months(m) AS (SELECT 0 UNION ALL SELECT m + 1 FROM months WHERE m < 26),
slots AS (SELECT id AS k, m, m - (m = 17) AS seed, (id - 1) * 26 / 420 AS joined FROM customers, months),
placed AS (
  SELECT k, m, n, date('2023-01-01', m || ' months', ((b % 28 + n * 11) % 28 + (m <> 1 AND m <> 13 AND m <> 25) * (k % 3)) || ' days') AS day,
    CASE (c + n) % 4 WHEN 0 THEN 'phone' WHEN 1 THEN 'email' ELSE 'portal' END AS channel,
    120 + (d + n * 7919) % 9000 / 100.0 + (d / 9000 % 100) * (d / 9000 % 100) / 80.0 AS base
  FROM slots JOIN dice ON i = 1100 + k * 27 + seed, (SELECT 0 AS n UNION ALL SELECT 1)
  WHERE seed >= joined AND (k % 3 > 0 OR seed < joined + 3 + k % 11) AND k % 37 > 0
    AND a % 100 < CASE WHEN seed = joined THEN 90 ELSE 62 END AND (n = 0 OR a / 100 % 5 = 0))
INSERT INTO orders (customer_id, order_date, channel, amount)
SELECT k, day, channel, round(base * CASE WHEN m = 17 THEN 1.25 WHEN m = 21 AND channel = 'portal' THEN 0.3 ELSE 1 END, 2)
FROM placed ORDER BY day, k, n;

INSERT INTO refunds (order_id, refund_date, reason, amount)
SELECT id, date(order_date, (2 + b % 12 + n * 5) || ' days') AS day,
  CASE (c + n) % 3 WHEN 0 THEN 'damaged' WHEN 1 THEN 'late delivery' ELSE 'wrong item' END,
  round(amount * (10 + (d + n * 13) % 35) / 100, 2)
FROM orders JOIN dice ON i = id + 7, (SELECT 0 AS n UNION ALL SELECT 1)
WHERE a % 11 = 0 AND (n = 0 OR a / 11 % 3 = 0) AND day <= '2025-03-30' ORDER BY day, id, n;

INSERT INTO leads SELECT i - 3000, CASE a % 3 WHEN 0 THEN 'referral' WHEN 1 THEN 'search ads' ELSE 'trade show' END
FROM dice WHERE i BETWEEN 3001 AND 3600;
-- Some leads skip the tasting, some get a quote before it, and some enquire twice.
WITH steps(n, kind) AS (VALUES (0, 'enquiry'), (1, 'tasting'), (2, 'quote'), (3, 'signed'), (4, 'enquiry'))
INSERT INTO lead_events (lead_id, event_type, occurred_at)
SELECT id, kind, datetime('2023-01-02 09:00:00', (id * 810 / 600 + CASE n WHEN 0 THEN 0 WHEN 1 THEN 5 + b / 100 % 9
  WHEN 2 THEN CASE WHEN c / 100 % 6 = 0 THEN 3 ELSE 15 + c / 600 % 12 END WHEN 3 THEN 28 + d / 100 % 30 ELSE 2 END) || ' days',
  ((a + n * 97) % 420) || ' minutes') AS moment
FROM leads JOIN dice ON i = id + 4000, steps
WHERE CASE n WHEN 0 THEN 1 WHEN 1 THEN b % 100 < 68 WHEN 2 THEN c % 100 < 62 WHEN 3 THEN c % 100 < 62 AND d % 100 < 55
  ELSE a % 7 = 0 END AND moment < '2025-03-31' ORDER BY moment, id, n;

INSERT INTO support_cases (customer_id, opened_on, priority, resolution_hours)
SELECT 1 + a % (1 + (i - 6000) * 410 / 900), date('2023-01-10', ((i - 6000) * 810 / 900) || ' days'),
  CASE b % 6 WHEN 0 THEN 'urgent' WHEN 1 THEN 'low' WHEN 2 THEN 'low' ELSE 'normal' END,
  CASE WHEN d % 14 > 0 THEN round(1 + (c % 997) * (c % 997) / CASE b % 6 WHEN 0 THEN 60000.0 ELSE 11000.0 END, 1) END
FROM dice WHERE i BETWEEN 6001 AND 6900;
DROP TABLE dice;
