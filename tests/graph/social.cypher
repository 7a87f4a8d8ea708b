CREATE NODE TABLE Person(id INT64 PRIMARY KEY, name STRING, age INT32, joined DATE, verified BOOL, balance DECIMAL(10, 2), hobbies STRING[]);
CREATE NODE TABLE City(id INT64 PRIMARY KEY, name STRING, population INT64);
CREATE NODE TABLE Post(id SERIAL PRIMARY KEY, title STRING, written TIMESTAMP);
CREATE REL TABLE FOLLOWS(FROM Person TO Person, since DATE);
CREATE REL TABLE LIVES_IN(FROM Person TO City, MANY_ONE);
CREATE REL TABLE REPORTS_TO(FROM Person TO Person, MANY_ONE);
CREATE REL TABLE LIKES(FROM Person TO Post, FROM Person TO City, stars INT8);
CREATE
  (oslo:City {id: 1, name: 'Oslo', population: 700000}),
  (lima:City {id: 2, name: 'Lima', population: 9000000}),
  (:City {id: 3, name: 'Bern', population: 130000}),
  (ada:Person {id: 1, name: 'Ada', age: 52, joined: date('2023-01-10'), verified: true, balance: 10.25, hobbies: ['chess']}),
  (ben:Person {id: 2, name: 'Ben', age: 41, joined: date('2023-06-01'), verified: false, balance: 5.5}),
  (cleo:Person {id: 3, name: 'Cleo', age: 29, joined: date('2024-02-11'), verified: true}),
  (dev:Person {id: 4, name: 'Dev', age: 35, joined: date('2024-02-20'), verified: false, balance: 0}),
  (eli:Person {id: 5, name: 'Eli', age: 23, joined: date('2024-09-05')}),
  (fay:Person {id: 6, name: 'Fay', age: 60}),
  (post:Post {title: 'Hello', written: timestamp('2024-03-01 09:30:00')}),
  (ada)-[:LIVES_IN]->(oslo), (ben)-[:LIVES_IN]->(oslo), (cleo)-[:LIVES_IN]->(oslo),
  (dev)-[:LIVES_IN]->(lima), (eli)-[:LIVES_IN]->(lima),
  (ben)-[:REPORTS_TO]->(ada), (cleo)-[:REPORTS_TO]->(ben), (dev)-[:REPORTS_TO]->(cleo),
  (eli)-[:REPORTS_TO]->(fay),
  (ada)-[:FOLLOWS {since: date('2023-07-01')}]->(ben),
  (ben)-[:FOLLOWS {since: date('2024-03-01')}]->(cleo),
  (cleo)-[:FOLLOWS {since: date('2024-03-02')}]->(ada),
  (dev)-[:FOLLOWS {since: date('2024-05-01')}]->(ada),
  (eli)-[:FOLLOWS]->(dev),
  (ada)-[:LIKES {stars: 100}]->(post), (ben)-[:LIKES {stars: 100}]->(post), (ada)-[:LIKES {stars: 3}]->(lima);
