-- A small company. Every name is made up.
-- One customer has no order and one product was never sold, so that "which have no..." finds a row.

CREATE TABLE departments (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    location TEXT NOT NULL,
    budget   INTEGER NOT NULL
);

CREATE TABLE employees (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL,
    title         TEXT NOT NULL,
    salary        INTEGER NOT NULL,
    hire_date     DATE NOT NULL,
    department_id INTEGER NOT NULL REFERENCES departments (id),
    manager_id    INTEGER REFERENCES employees (id)
);

CREATE TABLE customers (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    tier    TEXT NOT NULL CHECK (tier IN ('standard', 'premium', 'enterprise')),
    city    TEXT NOT NULL,
    country TEXT NOT NULL
);

CREATE TABLE products (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL,
    category TEXT NOT NULL CHECK (category IN ('Hardware', 'Software')),
    price    REAL NOT NULL,
    cost     REAL NOT NULL,
    stock    INTEGER NOT NULL
);

CREATE TABLE orders (
    id          INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    employee_id INTEGER NOT NULL REFERENCES employees (id),
    order_date  DATE NOT NULL,
    status      TEXT NOT NULL CHECK (status IN ('completed', 'shipped', 'pending', 'cancelled'))
);

CREATE TABLE order_items (
    id         INTEGER PRIMARY KEY,
    order_id   INTEGER NOT NULL REFERENCES orders (id),
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity   INTEGER NOT NULL,
    price      REAL NOT NULL,  -- For one unit, before the discount.
    discount   REAL NOT NULL CHECK (discount BETWEEN 0 AND 1)
);

INSERT INTO departments VALUES
    (1, 'Engineering', 'Amsterdam', 1200000),
    (2, 'Sales',       'London',     750000),
    (3, 'Marketing',   'London',     420000),
    (4, 'HR',          'Amsterdam',  180000),
    (5, 'Finance',     'Dublin',     360000);

INSERT INTO employees VALUES
    ( 1, 'Ingrid Halloway',   'Chief Engineer',      168000, '2018-03-12', 1, NULL),
    ( 2, 'Tomas Okonkwo',     'Senior Developer',    132000, '2019-07-01', 1, 1),
    ( 3, 'Priya Lindqvist',   'Developer',           104000, '2022-01-17', 1, 1),
    ( 4, 'Kenji Marlowe',     'Developer',            88000, '2024-09-02', 1, 2),
    ( 5, 'Amara Whitlock',    'Commercial Director', 141000, '2017-10-09', 2, NULL),
    ( 6, 'Diego Fairbanks',   'Account Executive',    92000, '2020-05-18', 2, 5),
    ( 7, 'Noor Castellan',    'Account Executive',    79000, '2023-02-06', 2, 5),
    ( 8, 'Elena Brightwater', 'Brand Director',      118000, '2019-11-25', 3, NULL),
    ( 9, 'Felix Adeyemi',     'Copywriter',           64000, '2023-08-14', 3, 8),
    (10, 'Margit Osborne',    'Recruiter',            83000, '2015-04-20', 4, NULL),
    (11, 'Samir Thornquist',  'Controller',          126000, '2016-06-13', 5, NULL),
    (12, 'Lucia Penhaligon',  'Accountant',           71000, '2021-03-29', 5, 11);

INSERT INTO customers VALUES
    (1, 'Alderwick Logistics', 'enterprise', 'Hamburg',   'Germany'),
    (2, 'Bluefen Studios',     'standard',   'Toronto',   'Canada'),
    (3, 'Corvane Health',      'enterprise', 'Boston',    'USA'),
    (4, 'Dunmarrow Books',     'standard',   'Lyon',      'France'),
    (5, 'Eskerly Foods',       'premium',    'Chicago',   'USA'),
    (6, 'Fennimore Labs',      'premium',    'Munich',    'Germany'),
    (7, 'Glimmerton Travel',   'standard',   'Osaka',     'Japan'),
    (8, 'Harrowgale Energy',   'standard',   'Seattle',   'USA');

INSERT INTO products VALUES
    (1, 'Summit Laptop',    'Hardware', 1450.00,  980.00,  42),
    (2, 'Vista Monitor',    'Hardware',  380.00,  235.00,  85),
    (3, 'Pebble Keyboard',  'Hardware',   79.50,   31.00, 240),
    (4, 'Bastion Server',   'Hardware', 4200.00, 2900.00,   6),
    (5, 'Harbor Dock',      'Hardware',  165.00,   88.00,   0),
    (6, 'Prism Analytics',  'Software',  890.00,  120.00, 500),
    (7, 'Warden Antivirus', 'Software',   59.00,    8.00, 900),
    (8, 'Keepsake Backup',  'Software',  240.00,   45.00, 650);

INSERT INTO orders VALUES
    ( 1, 1, 6, '2024-10-08', 'completed'),
    ( 2, 3, 5, '2024-11-19', 'completed'),
    ( 3, 2, 7, '2024-12-03', 'completed'),
    ( 4, 5, 6, '2025-01-14', 'completed'),
    ( 5, 1, 6, '2025-02-25', 'completed'),
    ( 6, 4, 7, '2025-03-11', 'cancelled'),
    ( 7, 6, 6, '2025-03-27', 'completed'),
    ( 8, 3, 5, '2025-04-16', 'shipped'),
    ( 9, 8, 7, '2025-05-06', 'shipped'),
    (10, 1, 6, '2025-05-22', 'shipped'),
    (11, 5, 7, '2025-06-10', 'pending'),
    (12, 6, 6, '2025-06-24', 'pending');

INSERT INTO order_items VALUES
    ( 1,  1, 1,  8, 1450.00, 0.10),
    ( 2,  1, 2,  8,  380.00, 0.10),
    ( 3,  2, 4,  4, 4200.00, 0.15),
    ( 4,  2, 8, 10,  240.00, 0.00),
    ( 5,  3, 2,  3,  380.00, 0.00),
    ( 6,  4, 6,  5,  890.00, 0.05),
    ( 7,  4, 7, 40,   59.00, 0.05),
    ( 8,  5, 3, 20,   79.50, 0.00),
    ( 9,  6, 1,  1, 1450.00, 0.00),
    (10,  7, 1,  4, 1450.00, 0.05),
    (11,  7, 6,  2,  890.00, 0.00),
    (12,  8, 6, 12,  890.00, 0.20),
    (13,  9, 7, 15,   59.00, 0.00),
    (14, 10, 4,  1, 4200.00, 0.10),
    (15, 10, 8,  6,  240.00, 0.00),
    (16, 11, 3,  6,   79.50, 0.00),
    (17, 12, 1,  2, 1450.00, 0.05);
