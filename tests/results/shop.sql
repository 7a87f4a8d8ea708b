CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, state TEXT);
CREATE TABLE invoices (
    id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers (id),
    issued_on DATE, paid_on DATE, status TEXT, amount DOUBLE, fee_cents INTEGER);
CREATE TABLE refunds (
    id INTEGER PRIMARY KEY, invoice_id INTEGER NOT NULL REFERENCES invoices (id), amount DOUBLE);
INSERT INTO customers VALUES
    (1, 'Ash', 'Brazil', 'on'), (2, 'Bay', 'Brazil', 'off'), (3, 'Cove', 'Chile', 'on');
INSERT INTO invoices VALUES
    (1, 1, '2023-11-01', '2023-11-03', 'paid', 0.1, 150),
    (2, 2, '2023-11-20', '2023-11-24', 'paid', 0.2, 250),
    (3, 3, '2023-12-05', NULL, 'open', 4.4, 100),
    (4, 1, '2023-12-31', '2024-01-06', 'paid', 10.1, 5),
    (5, 1, '2024-01-02', '2024-01-06', 'paid', 20.2, 1000),
    (6, 3, '2024-01-25', NULL, 'open', 40.4, NULL),
    (7, 2, '2024-02-03', '2024-02-07', 'paid', 80.8, 20);
INSERT INTO refunds VALUES (1, 5, 1.1), (2, 5, 2.2), (3, 6, 7.0);
