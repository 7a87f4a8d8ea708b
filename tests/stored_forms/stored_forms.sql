CREATE TABLE events (id INTEGER PRIMARY KEY, kind VARCHAR(20), created_at BIGINT, seen_at BIGINT, ended_at VARCHAR(20));
INSERT INTO events VALUES
  (1, 'open', 1738400000, 1738400000500, '1738400000'), (2, 'open', 1739900000, 1739900000000, '999999999'),
  (3, 'shut', 1741500000, 1741500000000, ''), (4, 'shut', 1718000000, 0, NULL);

CREATE TABLE ord (ord_no INTEGER PRIMARY KEY, ord_dt INTEGER, ship_dt INTEGER, prd INTEGER, due_date INTEGER, end_dt INTEGER, qty INTEGER);
INSERT INTO ord VALUES
  (1, 20241230, 20250102, 202412, 45657, 99991231, 1), (2, 20250131, 20250201, 202501, 45688, 20250215, 2),
  (3, 20250201, 0, 202502, 45689, 99991231, 4), (4, 20250228, 0, 202502, 45716, 20250301, -999);

CREATE TABLE invoices (id INTEGER PRIMARY KEY, client VARCHAR(20), invoice_date VARCHAR(20), paid_on VARCHAR(20), sent VARCHAR(30), due VARCHAR(20), signed VARCHAR(20), month VARCHAR(7), amount INTEGER);
INSERT INTO invoices VALUES
  (1, 'Acme', '28/11/2024', '1/12/2024', '28/11/2024 9:05 AM', '28-DEC-24', 'Nov 2, 2024', '2024-11', 10),
  (2, 'Birch', '15/01/2025', '2/3/2025', '15/01/2025 12:30 AM', '14-FEB-25', 'Jan 10, 2025', '2025-01', 20),
  (3, 'Cedar', '03/02/2025', '', '15/01/2025 1:15 PM', '05-MAR-25', 'Feb 1, 2025', '2025-02', 40),
  (4, 'Dune', '19/02/2024', NULL, '19/02/2024 12:00 PM', '20-MAR-99', 'Dec 25, 2023', '2024-02', 80);

CREATE TABLE logins (id INTEGER PRIMARY KEY, username VARCHAR(9), logged_at VARCHAR(30), noted_at VARCHAR(30), placed_at TIMESTAMP, day DATE);
INSERT INTO logins VALUES
  (1, 'ada', '2025-03-10T23:30:00-08:00', '2025-03-10T08:00:00', '2025-03-09 04:30:00', '2025-03-10'),
  (2, 'bo', '2025-03-11T09:00:00+09:00', '2025-03-10T13:30:00', '2025-03-09 20:00:00', '2025-03-10'),
  (3, 'cy', '2025-03-11T02:00:00+00:00', '2025-03-10T19:00:00', '2025-03-10 04:30:00', '2025-04-01');

CREATE TABLE grants (id INTEGER PRIMARY KEY, recipient VARCHAR(20), amount VARCHAR(20), betrag VARCHAR(20), score VARCHAR(9));
INSERT INTO grants VALUES
  (1, 'Library', '$1,200.00', '1.200,50 €', '9'), (2, 'Pool', '950.00', '3,25 €', '120'),
  (3, 'Museum', '12,000.50', '10 €', 'n/a'), (4, 'Park', '(150.00)', '', '21'), (5, 'Zoo', 'TBD', NULL, NULL);

CREATE TABLE payments (id INTEGER PRIMARY KEY, payer VARCHAR(9), amount_cents INTEGER, wait_seconds INTEGER, discount REAL);
INSERT INTO payments VALUES (1, 'Ada', 1250, 30, 0.05), (2, 'Bo', 7500, 400, 0.2), (3, 'Cy', 600000, 8000, 0), (4, 'Di', 40, 100, 0.5);

CREATE TABLE sts_ref (sts_cd VARCHAR(2) PRIMARY KEY, sts_desc VARCHAR(20));
INSERT INTO sts_ref VALUES ('O', 'Open'), ('C', 'Closed'), ('H', 'On hold');
CREATE TABLE code_values (code_type VARCHAR(20), code VARCHAR(4), description VARCHAR(20));
INSERT INTO code_values VALUES ('PRIORITY', '1', 'Urgent'), ('PRIORITY', '2', 'Normal'), ('UNIT', '1', 'Box');
CREATE TABLE tickets (id INTEGER PRIMARY KEY, tkt_sts_cd VARCHAR(2), priority_cd INTEGER, escalated VARCHAR(3), vip_flg VARCHAR(1), is_spam INTEGER, team VARCHAR(9), phone VARCHAR(9), region VARCHAR(9));
INSERT INTO tickets VALUES
  (1, 'O', 1, 'Y', 'X', 1, 'Legal', '555-01', 'NA'), (2, 'O', 2, 'y', NULL, 0, 'Design', '', 'NA'),
  (3, 'C', 2, 'N', NULL, 0, NULL, NULL, 'EU'), (4, 'H', 2, NULL, NULL, 0, 'Design', 'N/A', NULL);

CREATE TABLE accounts (id INTEGER PRIMARY KEY, name VARCHAR(9), industry VARCHAR(9), deleted_at TIMESTAMP);
INSERT INTO accounts VALUES (1, 'Alder', 'Retail', NULL), (2, 'Birch', 'Retail', '2025-01-04 10:00:00'), (3, 'Cedar', 'Media', NULL);
CREATE TABLE bills (id INTEGER PRIMARY KEY, account_id INTEGER, total INTEGER, del_flg VARCHAR(1));
INSERT INTO bills VALUES (1, 1, 1, 'N'), (2, 2, 2, NULL), (3, 1, 4, 'Y'), (4, 3, 8, 'Y');

CREATE TABLE dim_customer (customer_sk INTEGER PRIMARY KEY, customer_no INTEGER, tier VARCHAR(9), valid_from DATE, is_current BOOLEAN);
INSERT INTO dim_customer VALUES (1, 7, 'free', '2024-01-01', 0), (2, 7, 'pro', '2025-01-01', 1), (3, 8, 'free', '2024-06-01', 1);
CREATE TABLE fct_sales (sale_no INTEGER, customer_sk INTEGER, revenue INTEGER);
INSERT INTO fct_sales VALUES (1, 1, 1), (2, 2, 2), (3, 3, 4);

CREATE TABLE sessions (id INTEGER PRIMARY KEY, metadata TEXT);
INSERT INTO sessions VALUES
  (1, '{"browser": "Firefox", "pages": 3, "paid": true, "geo": {"city": "Graz"}}'),
  (2, '{"browser": "Safari", "pages": 10, "paid": false}'), (3, '{"browser": "Firefox", "pages": 8}'), (4, NULL);

CREATE TABLE rooms (building VARCHAR(9), room_no INTEGER, floor_type VARCHAR(9));
INSERT INTO rooms VALUES ('East', 1, 'carpet'), ('East', 2, 'wood'), ('West', 1, 'wood');
CREATE TABLE bookings (id INTEGER PRIMARY KEY, building VARCHAR(9), room_no INTEGER, hours INTEGER);
INSERT INTO bookings VALUES (1, 'East', 1, 1), (2, 'East', 2, 2), (3, 'West', 1, 4), (4, 'West', 1, 8);

CREATE TABLE products (id INTEGER PRIMARY KEY, name VARCHAR(20));
INSERT INTO products VALUES (1, 'Чай зелёный'), (2, 'Чёрный чай'), (3, 'Кофе');

CREATE TABLE parcels (id INTEGER PRIMARY KEY, posted_on VARCHAR(20), weight VARCHAR(9));
INSERT INTO parcels VALUES
  (1, '28/01/2025', '84'), (2, '2025-02-03', '9'), (3, '01/03/2025 10:30', 'light'), (4, '7 Jan 2025', 'heavy'), (5, '5', NULL);

CREATE TABLE seats (id INTEGER PRIMARY KEY, account_id INTEGER, licences INTEGER, is_deleted INTEGER);
INSERT INTO seats VALUES (1, 1, 10, 0), (2, 1, 20, 0), (3, 1, 40, 1), (4, 3, 80, 0);
CREATE TABLE stock (snapshot_date VARCHAR(10), sku VARCHAR(9), on_hand INTEGER);
INSERT INTO stock VALUES ('31/12/2024', 'a', 1), ('31/12/2024', 'b', 2), ('28/02/2025', 'a', 4), ('28/02/2025', 'b', 8);
