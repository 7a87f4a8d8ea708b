CREATE TABLE wards (id INTEGER PRIMARY KEY, name VARCHAR(9));
INSERT INTO wards VALUES (1, 'Maple'), (2, 'Oak'), (3, 'Pine'), (4, 'Yew');
CREATE TABLE stays (id INTEGER PRIMARY KEY, charge INTEGER, from_ward INTEGER REFERENCES wards(id), to_ward INTEGER REFERENCES wards(id));
INSERT INTO stays VALUES (1, 100, 1, 2), (2, 300, 2, 2);
CREATE TABLE meals (id INTEGER PRIMARY KEY, stay_id INTEGER REFERENCES stays(id));
INSERT INTO meals VALUES (1, 1), (2, 1), (3, 1);
CREATE TABLE rebates (id INTEGER PRIMARY KEY, stay_id INTEGER REFERENCES stays(id), sum_paid INTEGER);
INSERT INTO rebates VALUES (1, 1, 5), (2, 1, 20);
CREATE TABLE nurses (id INTEGER PRIMARY KEY, name VARCHAR(9), ward_id INTEGER REFERENCES wards(id), pager VARCHAR(9), grade VARCHAR(9) CHECK (grade IN ('junior', 'senior', 'locum')), wage INTEGER);
INSERT INTO nurses VALUES (1, 'A', 1, 'p-1', 'junior', 10), (2, 'B', 1, '', 'senior', 20), (3, 'C', 2, NULL, NULL, 90), (4, 'D', NULL, 'p-4', 'junior', 20);

CREATE TABLE calls (id INTEGER PRIMARY KEY, caller VARCHAR(9), made_at BIGINT, answered_at TIMESTAMP, logged_at VARCHAR(30), details VARCHAR(60));
INSERT INTO calls VALUES
  (1, 'north', 1736000000, '2025-01-04 14:00:00', '2025-01-04T22:30:00-06:00', '{"device": "Tablet"}'),
  (2, 'south', 1737000000, '2025-01-04 19:30:00', '2025-01-05T10:00:00+08:00', '{"device": "Phone"}'),
  (3, 'east', 1704000000, '2025-01-05 08:00:00', '2025-01-05T03:00:00+00:00', '{"device": "Tablet"}');
CREATE VIEW recent_calls AS SELECT c.caller AS origin, c.made_at AS rung, made_at - 1700000000 AS offset_at FROM calls AS c;

CREATE TABLE supplies (id INTEGER PRIMARY KEY, name VARCHAR(30), ordered_on VARCHAR(10), price_cents INTEGER, weight VARCHAR(12), delivered_on DATE, deleted_at TIMESTAMP);
INSERT INTO supplies VALUES
  (1, 'Бинт стерильный', '30/10/2024', 900, '2,100.25', '2024-06-30', NULL), (2, 'Эластичный бинт', '02/01/2025', 2500, '80.00', '2024-07-01', NULL),
  (3, 'Вата', '17/12/2024', 15, '1,000.00', '2025-03-01', NULL), (4, 'Шприц', '01/02/2025', 9000, '5.00', '2024-09-01', '2025-02-02 09:00:00');

CREATE TABLE beds (wing VARCHAR(9), bed_no INTEGER, model VARCHAR(9), PRIMARY KEY (wing, bed_no));
INSERT INTO beds VALUES ('A', 1, 'manual'), ('A', 2, 'electric'), ('B', 1, 'electric');
CREATE TABLE repairs (id INTEGER PRIMARY KEY, wing VARCHAR(9), bed_no INTEGER, parts INTEGER);
INSERT INTO repairs VALUES (1, 'A', 1, 1), (2, 'A', 2, 2), (3, 'B', 1, 4), (4, 'B', 1, 8);

CREATE TABLE vaccinations (district VARCHAR(9), "First Doses" INTEGER, "Second Doses" INTEGER, "TOTAL" INTEGER);
INSERT INTO vaccinations VALUES ('Hill', 30, 3, 33), ('Vale', 50, 5, 55);
CREATE TABLE doctors ("姓名" VARCHAR(9), "科室" VARCHAR(9));
INSERT INTO doctors VALUES ('甲', '内科'), ('乙', '内科'), ('丙', '外科');

CREATE TABLE fund_snapshots (snapshot_date DATE, fund VARCHAR(9), balance INTEGER);
INSERT INTO fund_snapshots VALUES ('2025-01-31', 'x', 1), ('2025-01-31', 'y', 2), ('2025-02-28', 'x', 4), ('2025-02-28', 'y', 8);
CREATE TABLE visits (id INTEGER PRIMARY KEY, patient VARCHAR(9), day DATE);
INSERT INTO visits VALUES (1, 'p', '2025-01-02'), (2, 'q', '2025-01-20'), (3, 'p', '2025-02-03'), (4, 'r', '2025-02-27');
