-- NULLs, repeats and rows without a partner are here so that a changed query gives changed rows.
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT, budget REAL);
INSERT INTO teams VALUES (1, 'Red', 100.5), (2, 'Blue', 250), (3, 'Idle', NULL), (4, 'red', 7);

CREATE TABLE people (
    id INTEGER PRIMARY KEY, name TEXT, pay INTEGER, hired TEXT, code TEXT,
    team_id INTEGER REFERENCES teams, boss_id INTEGER REFERENCES people
);
INSERT INTO people VALUES
    (1, 'Ann', 90, '2020-01-15', '10', 1, NULL),
    (2, 'bob', 50, '2021-06-01', '9', 1, 1),
    (3, 'O''Neil', 50, '2021-12-31', '2.5', 2, 1),
    (4, 'Zoë', NULL, NULL, '007', 2, 3),
    (5, '50%_off', 0, '2023-03-09', NULL, NULL, 3),
    (6, 'ann', -7, '2019-07-04', 'x', 1, 2);

CREATE TABLE tasks (task TEXT, team_id INTEGER, hours REAL, extra TEXT, data BLOB);
INSERT INTO tasks VALUES
    ('plan', 1, 1.5, '{"tag": "a", "n": [1, 2]}', x'00ff'),
    ('plan', 1, 1.5, '{"tag": "b"}', NULL),
    ('ship', 2, 7.25, NULL, x'1f'),
    ('lost', 9, NULL, '{}', x'');

CREATE TABLE "order" ("group" TEXT, "Prénom" TEXT, "unit price" REAL, "a""b" INT, "_1" INT, "2nd" INT);
INSERT INTO "order" VALUES ('g', 'Éva', 2.5, 1, 11, 21), ('h', 'Léo', 4, 2, 12, 22);

CREATE TABLE accents ("É" INT, "é" INT);
INSERT INTO accents VALUES (1, 2);

CREATE VIEW well_paid AS SELECT name, pay * 12 AS yearly FROM people WHERE pay >= 50;
