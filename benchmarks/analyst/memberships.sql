-- An office coffee service: machines on contract, supplies to order, and a customer portal. All of it is invented.
-- Planted: orders from the West shrink in October 2024, and every invoice rises by a quarter from January 2025.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, region TEXT NOT NULL, industry TEXT NOT NULL);
CREATE TABLE plans (id INTEGER PRIMARY KEY, name TEXT NOT NULL, machines_included INTEGER NOT NULL);
CREATE TABLE contracts (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  plan_id INTEGER NOT NULL REFERENCES plans(id), start_date DATE NOT NULL, end_date DATE);
CREATE TABLE invoices (id INTEGER PRIMARY KEY, contract_id INTEGER NOT NULL REFERENCES contracts(id),
  invoice_date DATE NOT NULL, amount REAL NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  order_date DATE NOT NULL, channel TEXT NOT NULL, category TEXT NOT NULL, order_value REAL NOT NULL);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders(id),
  refund_date DATE NOT NULL, reason TEXT NOT NULL, amount REAL NOT NULL);
CREATE TABLE portal_events (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  event_type TEXT NOT NULL, occurred_at TIMESTAMP NOT NULL);
CREATE TABLE support_cases (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers(id),
  opened_on DATE NOT NULL, priority TEXT NOT NULL, topic TEXT NOT NULL, hours_to_resolve REAL);

-- Five fixed streams of scattered numbers.
CREATE TEMP TABLE n AS WITH RECURSIVE s(i, a, b, c, d, e) AS (
  SELECT 1, 918273645, 192837465, 564738291, 1357924680, 1029384756 UNION ALL
  SELECT i + 1, a * 48271 % 2147483647, b * 69621 % 2147483647, c * 16807 % 2147483647,
    d * 39373 % 2147483647, e * 40692 % 2147483647 FROM s WHERE i < 3000) SELECT * FROM s;

INSERT INTO plans VALUES (1, 'Essential', 1), (2, 'Office', 2), (3, 'Campus', 4);
INSERT INTO customers SELECT i, printf('Customer %03d', i),
  CASE i % 5 WHEN 0 THEN 'North' WHEN 1 THEN 'South' WHEN 2 THEN 'East' ELSE 'West' END,
  CASE a % 3 WHEN 0 THEN 'Legal' WHEN 1 THEN 'Technology' ELSE 'Healthcare' END FROM n WHERE i <= 240;

INSERT INTO contracts SELECT i, i, 1 + b % 3, date('2023-01-02', ((i - 1) * 3.3) || ' days', 'start of day'),
  CASE WHEN c % 100 < 62 THEN date('2023-01-02', ((i - 1) * 3.3 + 35 + d % 430) || ' days') END FROM n WHERE i <= 240;
UPDATE contracts SET start_date = date(start_date, '1 day') WHERE start_date LIKE '%-01';
UPDATE contracts SET end_date = date(end_date, '1 day') WHERE end_date LIKE '%-01';
UPDATE contracts SET end_date = NULL WHERE end_date > '2025-03-30';

INSERT INTO invoices (contract_id, invoice_date, amount)
SELECT k.id, day, (150 + 30 * plan_id + k.id * 7 % 23) * CASE WHEN day >= '2025-01-01' THEN 1.25 ELSE 1 END
FROM contracts k JOIN (SELECT date('2022-12-05', i || ' months') AS day FROM n WHERE i <= 27)
  ON day >= start_date AND (end_date IS NULL OR day < end_date) ORDER BY day, k.id;

-- Earlier customers keep ordering as later ones join.
INSERT INTO orders SELECT i, 1 + a % (8 + i * 228 / 3000),
  date('2023-01-02', CAST(818 * (i / 3000.0) * (1.3 - 0.3 * i / 3000.0) + 0.001 AS INTEGER) || ' days'),
  CASE WHEN i * 3 % 11 < 5 THEN 'web' WHEN i * 3 % 11 < 9 THEN 'phone' ELSE 'sales rep' END,
  CASE i % 4 WHEN 0 THEN 'Beans' WHEN 1 THEN 'Tea' WHEN 2 THEN 'Milk' ELSE 'Cups' END,
  round(120 + d % 9000 / 100.0 + (e % 100) * (e % 100) / 100.0, 2) FROM n;
UPDATE orders SET order_value = round(order_value * 0.12, 2) WHERE order_date LIKE '2024-10-%' AND customer_id % 5 >= 3;

INSERT INTO refunds (order_id, refund_date, reason, amount)
SELECT o.id, date(order_date, (2 + n.a % 12 + part.i * 3) || ' days') AS day,
  CASE (n.b + part.i) % 3 WHEN 0 THEN 'damaged' WHEN 1 THEN 'late delivery' ELSE 'wrong item' END,
  round(order_value * (10 + n.c % 25 + part.i * 4) / 100, 2)
FROM orders o JOIN n ON n.i = 3001 - o.id JOIN (SELECT 1 AS i UNION ALL SELECT 2) part ON part.i <= 1 + (n.e % 3 = 0)
WHERE n.d % 11 = 0 AND day <= '2025-03-30' ORDER BY day, o.id, part.i;

-- Steps repeat, are skipped, and come out of order.
INSERT INTO portal_events (customer_id, event_type, occurred_at)
SELECT 1 + c % 240 AS who,
  CASE WHEN a % 20 < 9 THEN 'viewed_upgrade' WHEN a % 20 < 15 THEN 'requested_quote' WHEN a % 20 < 18 THEN 'accepted_quote' ELSE 'downloaded_manual' END,
  datetime(start_date, (b % 75) || ' days', (28800 + e % 36000) || ' seconds') AS stamp
FROM n JOIN contracts k ON k.id = 1 + c % 240 WHERE i <= 1300 AND stamp < '2025-03-30' ORDER BY stamp, i;

INSERT INTO support_cases SELECT i, 1 + e % (8 + i * 228 / 700), date('2023-01-20', (i * 800 / 700) || ' days'),
  CASE WHEN d % 10 < 2 THEN 'high' WHEN d % 10 < 6 THEN 'normal' ELSE 'low' END,
  CASE b % 3 WHEN 0 THEN 'machine fault' WHEN 1 THEN 'billing' ELSE 'delivery' END,
  CASE WHEN c % 14 > 0 THEN round(1 + (a % 997) * (a % 997) * (2 + d % 10) / 90000.0, 1) END FROM n WHERE i <= 700;
DROP TABLE n;
