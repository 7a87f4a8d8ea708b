CREATE TABLE branches (id INTEGER PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE loan_status_codes (code TEXT PRIMARY KEY, description TEXT);
CREATE TABLE borrowers (id INTEGER PRIMARY KEY, full_name TEXT, credit_score INTEGER, annual_income_cents INTEGER, employment_type TEXT, created_at INTEGER);
CREATE TABLE loans (id INTEGER PRIMARY KEY, loan_no TEXT, borrower_id INTEGER REFERENCES borrowers(id), branch_id INTEGER REFERENCES branches(id), product TEXT, principal_cents INTEGER, apr_bps INTEGER, term_months INTEGER, status_cd TEXT REFERENCES loan_status_codes(code), applied_at INTEGER, disbursed_at INTEGER, closed_at INTEGER);
CREATE TABLE repayments (id INTEGER PRIMARY KEY, loan_id INTEGER REFERENCES loans(id), due_at INTEGER, paid_at INTEGER, amount_cents INTEGER, principal_part_cents INTEGER, interest_part_cents INTEGER, late_fee_cents INTEGER, method TEXT);
CREATE TABLE month_end_balances (loan_id INTEGER REFERENCES loans(id), as_of_ts INTEGER, outstanding_cents INTEGER, days_past_due INTEGER, PRIMARY KEY (loan_id, as_of_ts));
INSERT INTO branches VALUES (1,'Riverside','North'),(2,'Old Town','North'),(3,'Lakeview','South'),(4,'Mill Street','South'),(5,'Fairmont','West');
INSERT INTO loan_status_codes VALUES ('AC','Active'),('PO','Paid off'),('WO','Written off'),('DC','Declined'),('PN','Pending decision');
CREATE TEMP TABLE h AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<240)
 SELECT i,(i*i*7919+i*313)%10007 a,(i*i*4567+i*911)%10009 b,(i*i*2749+i*577)%10037 c,(i*i*6133+i*199)%10039 d,(i*i*3571+i*733)%10061 e,(i*i*8837+i*421)%10067 f FROM n;
INSERT INTO borrowers SELECT i,json_extract('["Ana","Ben","Carla","Dev","Elena","Femi","Gus","Hana","Ivan","Jo","Kofi","Lena","Milo"]','$['||(i%13)||']')||' '||json_extract('["Ortiz","Nguyen","Shaw","Patel","Kowal","Reed","Abara","Lund","Moss","Vega","Chen"]','$['||(i%11)||']'),
 560+b%260,2400000+c*900,json_extract('["salaried","salaried","self_employed","retired"]','$['||(d%4)||']'),1672567200+i*600 FROM h WHERE i<=130;
CREATE TEMP TABLE l0 AS SELECT *,1672740000+(i*812/240)*86400 ap,1672740000+(i*812/240+1+b%9)*86400 ds,json_extract('[6,12,18,24,36]','$['||(c%5)||']') tm,(20+d%280)*9000+i*1800 pr,650+e%60*25 apr FROM h;
CREATE TEMP TABLE l1 AS SELECT *,CASE WHEN i>235 THEN 'PN' WHEN f%7=0 THEN 'DC' WHEN f%9=1 AND i<150 THEN 'WO' WHEN date(ds,'unixepoch','+'||tm||' months','+20 days')<='2025-03-29' THEN 'PO' ELSE 'AC' END st,
 CASE WHEN f%9=1 AND i<150 THEN a%4 WHEN f%5=2 AND i>=110 AND date(ds,'unixepoch','+'||tm||' months','+20 days')>'2025-03-29' THEN max(0,(240-i)/9-2-a%3) ELSE tm END np FROM l0;
WITH r AS (SELECT l.*,k.i k,0+strftime('%s',l.ds,'unixepoch','+'||k.i||' months') due,CASE WHEN (l.a+k.b)%100<8+l.e%5*4 THEN 1+(l.b+k.c)%18 ELSE 0 END late,(pr-(k.i-1)*(pr/tm))*apr/120000 it FROM l1 l JOIN h k ON k.i<=min(np,tm) WHERE st IN ('AC','PO','WO'))
INSERT INTO repayments SELECT NULL,i,due,due+late*86400,pr/tm+it+(late>5)*1500,pr/tm,it,(late>5)*1500,json_extract('["ach","ach","card","cash"]','$['||((a+k/5)%4)||']') FROM r WHERE due+late*86400<1743292800 ORDER BY due,i;
INSERT INTO loans SELECT i,'LN-'||(1000+i),1+a%122,1+b/9%5,json_extract('["personal","auto","small_business","home_improvement"]','$['||(e/60%4)||']'),pr,apr,tm,st,ap,CASE WHEN st IN ('AC','PO','WO') THEN ds END,
 CASE st WHEN 'PO' THEN (SELECT max(paid_at) FROM repayments WHERE loan_id=i) WHEN 'WO' THEN 0+strftime('%s',ds,'unixepoch','+'||(np+6)||' months') END FROM l1;
UPDATE loans SET status_cd='PO',closed_at=(SELECT max(paid_at) FROM repayments WHERE loan_id=loans.id) WHERE status_cd='AC' AND term_months=(SELECT count(*) FROM repayments WHERE loan_id=loans.id);
WITH m AS (SELECT strftime('%s','2023-01-01','+'||i||' months')-1 ts FROM h WHERE i<=26),
x AS (SELECT l.*,ts,(SELECT count(*) FROM repayments WHERE loan_id=l.id AND paid_at<=ts) n FROM loans l JOIN m ON disbursed_at<=ts AND (closed_at IS NULL OR closed_at>ts))
INSERT INTO month_end_balances SELECT id,ts,principal_cents-n*(principal_cents/term_months),max(0,(ts-strftime('%s',disbursed_at,'unixepoch','+'||(n+1)||' months'))/86400) FROM x;
DROP TABLE h; DROP TABLE l0; DROP TABLE l1;
