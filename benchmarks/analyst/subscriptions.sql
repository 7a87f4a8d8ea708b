-- Invented data, the same on every run.
CREATE TABLE plans (plan_id INTEGER PRIMARY KEY, plan_name TEXT);
INSERT INTO plans VALUES (1, 'Starter'), (2, 'Team'), (3, 'Business'), (4, 'Enterprise');
CREATE TABLE accounts (account_id INTEGER PRIMARY KEY, account_name TEXT, region TEXT,
  plan_id INTEGER REFERENCES plans, signed_up_on DATE, status TEXT);
CREATE TABLE charges (charge_id INTEGER PRIMARY KEY, account_id INTEGER REFERENCES accounts,
  charged_on DATE, seats INTEGER, seat_price REAL);

INSERT INTO accounts
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400),
  mixed AS (SELECT i,
    (i * i * 7935 + i * 311) % 100003 AS a,
    (i * i * 6287 + i * 877) % 99991 AS b,
    (i * i * 3587 + i * 1291) % 100019 AS c,
    (i * i * 9449 + i * 523) % 99989 AS d,
    (i * i * 5003 + i * 1999) % 100043 AS e FROM n)
SELECT
  i,
  'Account ' || i,
  json_extract('["EMEA", "APAC", "Americas"]', '$[' || (a % 3) || ']'),
  1 + b % 4,
  date('2020-01-01', '+' || (c % 731) || ' days'),
  json_extract('["active", "active", "active", "churned"]', '$[' || (d % 4) || ']')
FROM mixed;

INSERT INTO charges
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2200),
  mixed AS (SELECT i,
    (i * i * 7933 + i * 311) % 100003 AS a,
    (i * i * 6285 + i * 877) % 99991 AS b,
    (i * i * 3585 + i * 1291) % 100019 AS c,
    (i * i * 9447 + i * 523) % 99989 AS d,
    (i * i * 5001 + i * 1999) % 100043 AS e FROM n)
SELECT
  i,
  1 + a % 400,
  date('2022-01-01', '+' || (b % 1096) || ' days'),
  1 + c % 40,
  8 + d % 2200 / 100.0
FROM mixed;
