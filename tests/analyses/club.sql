-- Invented, and small enough to work out by eye.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region TEXT, signed_up_on DATE);
INSERT INTO customers VALUES
  (1, 'Alder', 'north', '2025-01-01'), (2, 'Beech', 'north', '2025-01-02'),
  (3, 'Cedar', 'south', '2025-01-10'), (4, 'Elm', 'south', '2025-01-20'),
  (5, 'Fir', 'north', '2025-01-25'), (6, 'Hazel', 'south', '2025-02-01');

CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id),
  placed_on DATE, channel TEXT, amount INTEGER);
INSERT INTO orders VALUES
  (1, 1, '2025-01-03', 'web', 10), (2, 1, '2025-01-03', 'shop', 20), (3, 2, '2025-01-09', 'web', 30),
  (4, 3, '2025-01-12', 'shop', 40), (5, 4, '2025-01-30', 'web', 50), (6, 1, '2025-02-02', 'web', 60),
  (7, 5, '2025-02-05', 'shop', 70), (8, 1, '2025-02-27', NULL, 80), (9, 5, '2025-03-04', 'web', 90),
  (10, 2, '2025-03-28', 'web', 100), (11, 3, '2025-05-30', 'shop', NULL), (12, 3, '2025-05-31', 'shop', 30);

CREATE TABLE subscriptions (id INTEGER PRIMARY KEY, tier TEXT, fee INTEGER, started_on DATE, ended_on DATE);
INSERT INTO subscriptions VALUES
  (1, 'basic', 10, '2024-09-05', NULL), (2, 'basic', 10, '2024-10-10', '2024-12-15'),
  (3, 'gold', 30, '2024-11-02', NULL), (4, 'gold', 30, '2024-11-20', '2025-01-10'),
  (5, 'basic', 10, '2024-12-03', '2024-12-31'), (6, 'gold', 30, '2025-06-20', NULL);

CREATE TABLE events (id INTEGER PRIMARY KEY, visitor TEXT, kind TEXT, device TEXT, seen_at DATETIME);
INSERT INTO events VALUES
  (1, 'a', 'view', 'phone', '2025-03-01 10:00:00'), (2, 'a', 'cart', 'phone', '2025-03-01 10:05:00'),
  (3, 'a', 'buy', 'phone', '2025-03-09 10:00:00'), (4, 'b', 'cart', 'desk', '2025-03-02 09:00:00'),
  (5, 'b', 'view', 'desk', '2025-03-02 09:30:00'), (6, 'b', 'buy', 'desk', '2025-03-02 09:40:00'),
  (7, 'c', 'cart', 'desk', '2025-03-03 08:00:00'), (8, 'c', 'view', 'desk', '2025-03-03 09:00:00'),
  (9, 'c', 'cart', 'desk', '2025-03-03 11:00:00'), (10, 'd', 'buy', 'phone', '2025-03-04 12:00:00'),
  (11, 'e', 'view', 'phone', '2025-03-05 12:00:00');
