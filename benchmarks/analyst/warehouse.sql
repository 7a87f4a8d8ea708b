-- Invented data, the same on every run. Two changes are planted: in February 2025 three in four
-- orders from the partner channel are lost, and in November 2024 Hardware costs 40% less.
CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, customer_name TEXT, region TEXT,
  segment TEXT, registered_on DATE);
CREATE TABLE products (product_id INTEGER PRIMARY KEY, product_name TEXT, category TEXT);
CREATE TABLE orders (order_id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
  product_id INTEGER REFERENCES products, ordered_on DATE, channel TEXT, revenue REAL);
CREATE TABLE subscriptions (subscription_id INTEGER PRIMARY KEY,
  customer_id INTEGER REFERENCES customers, plan TEXT, mrr INTEGER, start_date DATE,
  cancel_date DATE);
CREATE TABLE app_events (event_id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
  event_name TEXT, occurred_at DATETIME);
CREATE TABLE tickets (ticket_id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
  opened_on DATE, priority TEXT, resolution_hours INTEGER);

CREATE TEMP TABLE mixed AS
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)
SELECT i,
  (i * i * 7935 + i * 311) % 100003 AS a,
  (i * i * 6287 + i * 877) % 99991 AS b,
  (i * i * 3587 + i * 1291) % 100019 AS c,
  (i * i * 9449 + i * 523) % 99989 AS d,
  (i * i * 5003 + i * 1999) % 100043 AS e
FROM n;

INSERT INTO customers
SELECT i, 'Customer ' || i,
  json_extract('["Nordics", "Iberia", "Benelux", "Alps"]', '$[' || (a % 4) || ']'),
  json_extract('["Consumer", "Consumer", "Business"]', '$[' || (b % 3) || ']'),
  date('2023-06-01', '+' || (c % 660) || ' days')
FROM mixed WHERE i <= 2000;

INSERT INTO products VALUES (1, 'Router', 'Hardware'), (2, 'Camera', 'Hardware'),
  (3, 'Backup', 'Software'), (4, 'Antivirus', 'Software'), (5, 'Setup', 'Services'),
  (6, 'Repair', 'Services');

INSERT INTO orders
SELECT i, customer_id, product_id, day, channel,
  (40 + e % 80) * iif(product_id <= 2 AND day LIKE '2024-11%', 0.6, 1)
FROM (
  SELECT i, e, customer_id, 1 + b % 6 AS product_id,
    date(registered_on, '+' || ((c % 18) * (d % 18)) || ' days') AS day,
    json_extract('["online", "retail", "partner"]', '$[' || (e / 80 % 3) || ']') AS channel
  FROM mixed JOIN customers ON customer_id = 1 + a % 2000
)
WHERE day < '2025-03-30' AND NOT (channel = 'partner' AND day LIKE '2025-02%' AND i % 4);

INSERT INTO subscriptions
SELECT i, customer_id, plan, iif(plan = 'Pro', 49, 19), started, iif(ended < '2025-03-30', ended, NULL)
FROM (
  SELECT i, customer_id, iif(d % 3, 'Lite', 'Pro') AS plan, registered_on AS started,
    date(registered_on, '+' || (20 + e % 900) || ' days') AS ended
  FROM mixed JOIN customers ON customer_id = i WHERE i <= 900
);

INSERT INTO app_events
SELECT i, 1 + a % 2000,
  json_extract('["install", "install", "onboard", "invite", "upgrade"]', '$[' || (d % 5) || ']'),
  datetime('2025-01-01', '+' || e || ' minutes')
FROM mixed WHERE i <= 6000;

INSERT INTO tickets
SELECT i, 1 + b % 2000, date('2024-01-01', '+' || (a % 450) || ' days'),
  iif(c % 4, 'normal', 'urgent'), 1 + (d % 12) * (e % 12)
FROM mixed WHERE i <= 1500;
