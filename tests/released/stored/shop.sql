CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT, email TEXT, region_id INTEGER);
CREATE TABLE employees (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, manager_id INTEGER REFERENCES employees);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL, price REAL, cost REAL);
CREATE TABLE sales (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
    product_id INTEGER REFERENCES products, sold_at DATETIME, channel TEXT, price REAL, amount REAL);
INSERT INTO regions VALUES (1, 'North'), (2, 'South');
INSERT INTO customers VALUES
    (1, 'Aker', 'Norway', 'a@secret.example', 1), (2, 'Lima Foods', 'Peru', 'l@secret.example', 2),
    (3, 'O''Neil', 'Norway', 'o@secret.example', 1), (4, 'Dunn', NULL, NULL, NULL),
    (5, 'Moss', 'Chile', 'm@secret.example', 2), (6, 'Fox', 'Peru', 'f@secret.example', 2);
INSERT INTO employees VALUES (1, 'Ada', NULL), (2, 'Ben', 1), (3, 'Cleo', 2), (4, 'Dev', 3);
INSERT INTO products VALUES (1, 'Lamp', 30, 12), (2, 'Desk', 200, 150), (3, 'Pen', 2, 0.5);
INSERT INTO sales VALUES
    (1, 1, 1, '2024-01-05 09:00:00', 'web', 25, 100), (2, 1, 1, '2024-01-31 23:30:00', 'shop', 25, 50),
    (3, 2, 2, '2024-02-10 10:00:00', 'web', 200, 400), (4, 3, 1, '2024-02-29 12:00:00', NULL, 25, 25),
    (5, 4, 2, '2024-04-01 08:00:00', 'shop', 175, 700), (6, 5, 3, '2024-05-20 16:00:00', 'web', 2, 10),
    (7, NULL, 3, '2024-05-31 18:00:00', 'shop', 1, 5), (8, 3, 1, '2023-12-24 11:00:00', 'web', 30, 60);
