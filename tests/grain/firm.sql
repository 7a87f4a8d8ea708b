-- Invented.
CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO regions VALUES (1, 'North'), (2, 'South'), (3, 'West');

CREATE TABLE plans (id INTEGER PRIMARY KEY, name TEXT, price INTEGER);
INSERT INTO plans VALUES (1, 'Basic', 10), (2, 'Plus', 30);

CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT, credit INTEGER,
    region_id INTEGER REFERENCES regions (id), plan_id INTEGER REFERENCES plans (id)
);
INSERT INTO customers VALUES
    (1, 'Alder', 1000, 1, 1), (2, 'Beech', 500, 1, 1), (3, 'Cedar', 200, 2, 2), (4, 'Elm', 70, 3, 1);

CREATE TABLE invoices (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), issued_on DATE,
    amount INTEGER
);
INSERT INTO invoices VALUES
    (1, 1, '2025-01-03', 100), (2, 1, '2025-01-20', 200), (3, 2, '2025-02-05', 400),
    (4, 2, '2025-02-25', 50), (5, 3, '2025-03-02', 100), (6, 1, '2025-03-10', 100),
    (7, NULL, '2025-02-08', 7);

CREATE TABLE refunds (
    id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoices (id), reason TEXT, amount INTEGER
);
INSERT INTO refunds VALUES (1, 1, 'damage', 10), (2, 1, 'damage', 20), (3, 3, 'late', 5), (4, 1, 'late', 1);

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), closed_on DATE
);
INSERT INTO tickets VALUES
    (1, 1, NULL), (2, 1, NULL), (3, 1, '2025-01-04'), (4, 1, '2025-02-04'), (5, 2, '2025-02-09'),
    (6, 2, '2025-03-30');

CREATE TABLE mrr_snapshots (
    snapshot_date DATE, account VARCHAR(9), mrr INTEGER, new_mrr INTEGER,
    PRIMARY KEY (snapshot_date, account)
);
INSERT INTO mrr_snapshots VALUES
    ('2024-11-30', 'A', 8, 8), ('2024-11-30', 'C', 3, 3), ('2024-12-31', 'A', 10, 2),
    ('2024-12-31', 'B', 20, 20), ('2025-01-31', 'A', 12, 2), ('2025-01-31', 'B', 21, 1),
    ('2025-02-28', 'A', 15, 3), ('2025-02-28', 'B', 25, 4);

-- Cents, Unix times and deleted rows.
CREATE TABLE payments (
    id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoices (id), amount_cents INTEGER,
    paid_at INTEGER, deleted_at DATE
);
INSERT INTO payments VALUES
    (1, 1, 5000, 1736000000, NULL), (2, 1, 2500, 1737900000, NULL),
    (3, 2, 9900, 1738500000, '2025-02-03'), (4, 3, 40000, 1738900000, NULL);

-- Dates as text, with the day first.
CREATE TABLE stock_snapshots (snapshot_date VARCHAR(10), item VARCHAR(9), stock INTEGER);
INSERT INTO stock_snapshots VALUES
    ('31/01/2025', 'nut', 5), ('31/01/2025', 'bolt', 6), ('28/02/2025', 'nut', 1), ('28/02/2025', 'bolt', 2);
