CREATE TABLE User (Id TEXT PRIMARY KEY, Name TEXT, Title TEXT, ManagerId TEXT, IsActive INTEGER, Sales_Region__c TEXT);
CREATE TABLE Account (Id TEXT PRIMARY KEY, Name TEXT, Industry TEXT, BillingCountry TEXT, NumberOfEmployees INTEGER, OwnerId TEXT, Customer_Tier__c TEXT, CreatedDate TEXT, IsDeleted INTEGER);
CREATE TABLE Opportunity (Id TEXT PRIMARY KEY, Name TEXT, AccountId TEXT, OwnerId TEXT, StageName TEXT, Amount REAL, Probability INTEGER, Type TEXT, LeadSource TEXT, CreatedDate TEXT, CloseDate TEXT, IsClosed INTEGER, IsWon INTEGER, Loss_Reason__c TEXT, Discount_Percent__c REAL, IsDeleted INTEGER);
CREATE TABLE Lead (Id TEXT PRIMARY KEY, Company TEXT, LeadSource TEXT, Status TEXT, Rating TEXT, OwnerId TEXT, CreatedDate TEXT, IsConverted INTEGER, ConvertedDate TEXT, IsDeleted INTEGER);
CREATE TABLE Task (Id TEXT PRIMARY KEY, WhatId TEXT, AccountId TEXT, OwnerId TEXT, Subject TEXT, TaskSubtype TEXT, Status TEXT, ActivityDate TEXT, CallDurationInSeconds INTEGER, IsClosed INTEGER, IsDeleted INTEGER);
INSERT INTO User VALUES ('005001','Dana Whitfield','Sales Director',NULL,1,'Americas'),('005002','Henrik Olsen','Sales Director',NULL,1,'EMEA'),
 ('005003','Priya Raman','Account Executive','005001',1,'Americas'),('005004','Marcus Bell','Account Executive','005001',1,'Americas'),
 ('005005','Sofia Conti','Account Executive','005002',1,'EMEA'),('005006','Tom Becker','Account Executive','005002',0,'EMEA'),
 ('005007','Aiko Mori','Account Executive','005001',1,'APAC'),('005008','Liam Doyle','Account Executive','005002',1,'EMEA'),('005009','Grace Tan','Account Executive','005001',1,'APAC');
CREATE TEMP TABLE h AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<700)
 SELECT i,(i*i*7919+i*313)%10007 a,(i*i*4567+i*911)%10009 b,(i*i*2749+i*577)%10037 c,(i*i*6133+i*199)%10039 d,(i*i*3571+i*733)%10061 e,(i*i*8837+i*421)%10067 f FROM n;
INSERT INTO Account SELECT printf('001%03d',i),
 json_extract('["Alder","Brightline","Cobalt","Dunmore","Everly","Foxglove","Granite","Harbor","Ionic","Juniper"]','$['||(i%10)||']')||' '||json_extract('["Group","Systems","Partners","Holdings","Labs","Works"]','$['||((i-1)/10)||']'),
 json_extract('["Healthcare","Manufacturing","Retail","Financial Services","Technology"]','$['||(a%5)||']'),
 json_extract('["United States","Germany","United Kingdom","Japan","United States","Australia"]','$['||(b%6)||']'),
 20+c%3000,printf('005%03d',3+d%7),json_extract('["Gold","Silver","Bronze"]','$['||(e%3)||']'),date('2023-01-02','+'||(i/3)||' days')||'T09:15:00.000Z',i>58 FROM h WHERE i<=60;
WITH o AS (SELECT *,date('2023-02-01','+'||(i*785/380)||' days') cr,date('2023-02-01','+'||(i*785/380+12+b%130)||' days') cl FROM h WHERE i<=380),
s AS (SELECT *,CASE WHEN cl>'2025-03-29' OR (i>260 AND c%7=0) THEN json_extract('["Prospecting","Qualification","Proposal","Negotiation"]','$['||(d%4)||']') WHEN c%100<44 THEN 'Closed Won' ELSE 'Closed Lost' END st FROM o)
INSERT INTO Opportunity SELECT printf('006%04d',i),(SELECT Name FROM Account WHERE Id=printf('001%03d',1+a%52))||' - Deal '||i,printf('001%03d',1+a%52),printf('005%03d',3+e%7),st,3000+f*9+i,
 CASE st WHEN 'Prospecting' THEN 10 WHEN 'Qualification' THEN 25 WHEN 'Proposal' THEN 50 WHEN 'Negotiation' THEN 75 WHEN 'Closed Won' THEN 100 ELSE 0 END,
 json_extract('["New Business","New Business","Renewal","Upsell"]','$['||(e/7%4)||']'),json_extract('["Web","Referral","Trade Show","Outbound","Partner"]','$['||(d/4%5)||']'),
 cr||'T00:00:00.000Z',cl,st LIKE 'Closed%',st='Closed Won',CASE WHEN st='Closed Lost' THEN json_extract('["Price","Price","Competitor","No Budget","Missing Feature","Timing"]','$['||(b/130%6)||']') END,a/52%6*5,i%23=0 FROM s;
WITH l AS (SELECT *,date('2023-01-05','+'||(i*814/300)||' days') cr,(a%100<18+b%5*7 AND i<285) cv FROM h WHERE i<=300)
INSERT INTO Lead SELECT printf('00Q%04d',i),json_extract('["Kestrel","Lumen","Maple","Nimbus","Orchid","Pioneer"]','$['||(i%6)||']')||' '||(100+i)||' Ltd',json_extract('["Outbound","Web","Trade Show","Partner","Referral"]','$['||(b%5)||']'),
 CASE WHEN cv THEN 'Converted' ELSE json_extract('["New","Working","Disqualified"]','$['||(c%3)||']') END,json_extract('["Hot","Warm","Cold"]','$['||(d%3)||']'),printf('005%03d',3+e%7),cr||'T00:00:00.000Z',cv,CASE WHEN cv THEN date(cr,'+'||(2+f%38)||' days') END,i%29=0 FROM l;
WITH t AS (SELECT h.*,o.Id oid,o.AccountId aid,o.OwnerId own,min(date(o.CreatedDate,'+'||(b%12)||' days'),'2025-03-29') dt,json_extract('["Call","Email","Call","Meeting","Email"]','$['||(c%5)||']') ty,(d%5=0 AND o.IsClosed=0) op FROM h JOIN Opportunity o ON o.Id=printf('006%04d',1+f%380))
INSERT INTO Task SELECT printf('00T%04d',i),oid,aid,CASE WHEN e%6=0 THEN printf('005%03d',3+a%7) ELSE own END,json_extract('["Intro","Follow up","Pricing","Next steps"]','$['||(a%4)||']'),ty,CASE WHEN op THEN 'Not Started' ELSE 'Completed' END,dt,CASE WHEN ty='Call' AND NOT op THEN 90+e%2100 END,NOT op,i%31=0 FROM t;
UPDATE Task SET Status='Completed',IsClosed=1,CallDurationInSeconds=600 WHERE TaskSubtype='Call' AND IsClosed=0;
DROP TABLE h;
