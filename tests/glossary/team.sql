CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT, region TEXT, seats INTEGER, is_test INTEGER, signed_up DATE);
CREATE TABLE invoices (
    id INTEGER PRIMARY KEY, account_id INTEGER REFERENCES accounts, issued_on DATE, paid_on DATE,
    status TEXT, amount INTEGER);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoices, refunded_on DATE, amount INTEGER);
CREATE TABLE wallets (id INTEGER PRIMARY KEY, account_id INTEGER REFERENCES accounts, seen_on DATE, held INTEGER);
INSERT INTO accounts VALUES
    (1, 'Alder', 'North', 40, 0, '2025-01-05'), (2, 'Birch', 'South', 2, NULL, '2025-02-05'),
    (3, 'Sandbox', 'North', 900, 1, '2025-01-01'), (4, 'Dock', 'South', 12, 0, '2025-03-01');
INSERT INTO invoices VALUES
    (1, 1, '2025-01-28', '2025-02-03', 'paid', 100), (2, 1, '2025-02-26', '2025-03-02', 'paid', 151),
    (3, 2, '2025-02-10', '2025-02-11', 'paid', 20), (4, 3, '2025-02-10', '2025-02-12', 'paid', 9000),
    (5, NULL, '2025-03-01', '2025-03-05', 'paid', 4), (6, 2, '2025-03-03', NULL, 'void', 700),
    (7, 2, '2025-03-04', NULL, 'open', 30);
INSERT INTO refunds VALUES (1, 1, '2025-03-09', 10), (2, 1, '2025-03-10', 5), (3, 4, '2025-03-09', 800), (4, 3, '2025-02-20', 1);
INSERT INTO wallets VALUES
    (1, 1, '2025-02-01', 10), (2, 1, '2025-02-28', 30), (3, 2, '2025-02-28', 5), (4, 3, '2025-02-28', 70),
    (5, 1, '2025-03-20', 8);
