-- Invented. Sales run from 2022 to 2024, with none in July 2023.
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT, city TEXT, active BOOLEAN, joined TEXT, score TEXT
);
INSERT INTO customers VALUES
    (1, 'Ann Lee', 'Oslo', 1, '2021-01-31', '9'),
    (2, 'Bo O''Neil', 'Oslo', 0, '2021-12-31 23:30:00', '120'),
    (3, 'Cy \ Back', 'Lima', 1, '2022-02-28', 'n/a'),
    (4, 'Di 100%', NULL, NULL, NULL, ''),
    (5, 'Ann Lee', 'Pune', 1, '2020-02-29', '7.5'),
    (6, 'ed_low', 'Lima', 0, '', NULL);

CREATE TABLE products (
    id INTEGER PRIMARY KEY, name TEXT, category TEXT, price DECIMAL(10, 2), weight REAL
);
INSERT INTO products VALUES
    (1, 'Kettle', 'Kitchen', 24.5, 1.25),
    (2, 'Lamp', 'Home', 24.5, 2.5),
    (3, 'Mug', 'Kitchen', 4.99, 0.125),
    (4, 'Rug', 'Home', 80.25, NULL),
    (5, 'Tent', 'Garden', NULL, 12.0);

CREATE TABLE sales (
    id INTEGER PRIMARY KEY, customer_id INTEGER, product_id INTEGER, sold_on DATE,
    paid_at DATETIME, quantity INTEGER, unit_price DECIMAL(10, 2)
);
WITH RECURSIVE
    numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 120),
    days AS (SELECT n, date('2021-12-25', (n * 9) || ' days') AS day FROM numbers)
INSERT INTO sales
SELECT n, nullif(n * n % 7, 0), n % 4 + 1, iif(n = 50, NULL, day),
    iif(n % 10 = 0, NULL, datetime(day, (n * 47) || ' minutes')),
    iif(n % 17 = 0, NULL, n % 5 + 1), iif(n % 23 = 0, NULL, (n % 6) * 10 + 4.25)
FROM days WHERE day NOT LIKE '2023-07%';

-- Awkward names, and a key that is text at this end.
CREATE TABLE "Order Notes" (
    "NoteId" INTEGER PRIMARY KEY, customer_id TEXT, "user" TEXT, "Group" INTEGER, "at" TIME
);
INSERT INTO "Order Notes" VALUES
    (1, '1', 'ann', 2000000000, '09:30:00'),
    (2, '002', 'bo', -7, '17:00:00'),
    (3, 'n/a', NULL, 0, NULL),
    (4, '1', 'cy', NULL, '09:30:00');
