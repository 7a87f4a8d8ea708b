-- Small, and full of NULLs, ties, empty groups and awkward text.
CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT, budget REAL);
CREATE TABLE player (
  id INTEGER PRIMARY KEY, name TEXT, age INTEGER, pay REAL, code TEXT, born DATE, seen TIMESTAMP,
  joined TEXT, active BOOLEAN, team_id INTEGER REFERENCES team, coach_id INTEGER REFERENCES player
);
CREATE TABLE goal (player_id INTEGER REFERENCES player, minute INTEGER, kind TEXT);
CREATE TABLE prize (id INTEGER PRIMARY KEY, worth INTEGER, team_id INTEGER REFERENCES team);
CREATE TABLE "order" ("end" INTEGER PRIMARY KEY, "it's a ""name""" TEXT, "set" TEXT, "count" INTEGER);

INSERT INTO team VALUES (1, 'Reds', 10.5), (2, 'Blues', NULL), (3, NULL, 0.0), (4, 'Reds', -2.5);
INSERT INTO player VALUES
  (1, 'Ada', 30, 100.5, '007', '1994-01-31', '2024-03-03 00:00:00', '2020-01-15', 1, 1, NULL),
  (2, 'ada', 30, NULL, '12abc', '1969-12-28', '2024-03-04 23:59:59', '2020-02-29 10:00:00', 0, 1, 1),
  (3, 'Émile', NULL, 80.25, 'n/a', NULL, NULL, 'soon', NULL, 2, 2),
  (4, NULL, -7, 0.0, NULL, '2000-02-29', '2023-12-31 12:00:00', NULL, 1, NULL, 2),
  (5, 'O''Neil \ 50%', 0, -3.75, '30', '1994-03-01', '2024-01-01 08:30:00', '2020-04-01', 1, 1, 6),
  (6, 'a.c', 41, 100.5, ' 2.5', '1994-03-01', '2024-05-15 08:30:00', '', 0, NULL, 5),
  (7, '', NULL, NULL, '', NULL, NULL, NULL, NULL, 3, 7);
INSERT INTO goal VALUES
  (1, 10, 'head'), (1, 10, 'head'), (1, 30, NULL), (2, NULL, 'foot'), (NULL, 41, 'foot'),
  (3, NULL, NULL), (NULL, NULL, NULL), (6, 0, 'Reds');
INSERT INTO "order" VALUES (1, 'x''); DELETE n //', '`;', 2), (2, '\', '\\n', NULL), (3, '"$a', 'CALL', 2);
