-- Invented data, the same on every run.
CREATE TABLE Depot (DepotId INTEGER PRIMARY KEY, DepotName TEXT);
INSERT INTO Depot VALUES (1, 'Hamburg'), (2, 'Lyon'), (3, 'Gdansk'), (4, 'Porto');
CREATE TABLE Client (ClientId INTEGER PRIMARY KEY, ClientName TEXT, Industry TEXT);
CREATE TABLE Shipment (ShipmentId INTEGER PRIMARY KEY, DepotId INTEGER REFERENCES Depot,
  ClientId INTEGER REFERENCES Client, DispatchedAt DATETIME, WeightKg INTEGER, DistanceKm INTEGER,
  FuelCost INTEGER, TollCost INTEGER, Outcome TEXT);

INSERT INTO Client
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 180),
  mixed AS (SELECT i,
    (i * i * 7931 + i * 311) % 100003 AS a,
    (i * i * 6283 + i * 877) % 99991 AS b,
    (i * i * 3583 + i * 1291) % 100019 AS c,
    (i * i * 9445 + i * 523) % 99989 AS d,
    (i * i * 4999 + i * 1999) % 100043 AS e FROM n)
SELECT
  i,
  'Client ' || i,
  json_extract('["Food", "Pharma", "Retail", "Automotive"]', '$[' || (a % 4) || ']')
FROM mixed;

INSERT INTO Shipment
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000),
  mixed AS (SELECT i,
    (i * i * 7935 + i * 311) % 100003 AS a,
    (i * i * 6287 + i * 877) % 99991 AS b,
    (i * i * 3587 + i * 1291) % 100019 AS c,
    (i * i * 9449 + i * 523) % 99989 AS d,
    (i * i * 5003 + i * 1999) % 100043 AS e FROM n)
SELECT
  i,
  1 + a % 4,
  1 + b % 180,
  datetime('2022-01-01', '+' || (c % 26304) || ' hours'),
  50 + d % 4000,
  40 + e % 900,
  30 + e % 900 / 3 + a % 97,
  d / 11 % 85,
  json_extract('["On time", "On time", "On time", "On time", "On time", "Late", "Late", "Damaged"]', '$[' || (b / 180 % 8) || ']')
FROM mixed;
