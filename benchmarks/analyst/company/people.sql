CREATE TABLE "Staff List" ("Emp No" TEXT, "Full Name" TEXT, "Dept" TEXT, "Job Level" TEXT, "Office" TEXT, "Line Manager Emp No" TEXT, "Gender" TEXT, "Date of Birth" TEXT, "Start Date" TEXT, "Leaving Date" TEXT, "Leaver Type" TEXT, "Reason for Leaving" TEXT, "Contract Type" TEXT, "Hours per Week" REAL, "Annual Salary (GBP)" INTEGER, "Bonus Target (%)" REAL, "Remote? (Y/N)" TEXT, "Perf Rating 2023 (1-5)" INTEGER, "Perf Rating 2024 (1-5)" INTEGER);
CREATE TABLE "Absence Log" ("Emp No" TEXT, "Absence Type" TEXT, "First Day" TEXT, "Last Day" TEXT, "Duration (days)" REAL, "Doctor's Note?" TEXT, "Comments" TEXT);
CREATE TABLE "Training Tracker" ("Emp No" TEXT, "Course Name" TEXT, "Provider" TEXT, "Date Booked (DD/MM/YYYY)" TEXT, "Date Completed (DD/MM/YYYY)" TEXT, "Length (hrs)" REAL, "Cost (GBP)" REAL, "Score (%)" INTEGER);
CREATE TEMP TABLE h AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<620)
 SELECT i,(i*i*7919+i*313)%10007 a,(i*i*4567+i*911)%10009 b,(i*i*2749+i*577)%10037 c,(i*i*6133+i*199)%10039 d,(i*i*3571+i*733)%10061 e,(i*i*8837+i*421)%10067 f FROM n;
WITH s AS (SELECT *,CASE WHEN i<=11 THEN i%5 ELSE a%5 END dp,date('2023-01-03','+'||CASE WHEN i<=70 THEN i*2 ELSE 140+(i-70)*6 END||' days') sd FROM h WHERE i<=180),
t AS (SELECT *,CASE WHEN i>11 AND b%100<33 AND date(sd,'+'||(45+c%520)||' days')<='2025-03-28' THEN date(sd,'+'||(45+c%520)||' days') ELSE '' END ld FROM s)
INSERT INTO "Staff List" SELECT 'E'||(1000+i),
 json_extract('["Amy","Raj","Chloe","Owen","Fatima","Jack","Niamh","Tariq","Beth","Callum","Zoe","Hugh","Isla","Sam"]','$['||(i%14)||']')||' '||json_extract('["Hughes","Khan","Murray","Okafor","Price","Walsh","Singh","Turner","Evans","Novak","Clarke","Frost","Baird"]','$['||(i%13)||']'),
 json_extract('["Engineering","Sales","Finance","Customer Support","Operations"]','$['||dp||']'),CASE WHEN i=1 THEN 'Director' WHEN i<=11 THEN 'Manager' ELSE json_extract('["Junior","Mid","Senior"]','$['||(d%3)||']') END,
 json_extract('["London","Leeds","Bristol","London","Glasgow"]','$['||(e%5)||']'),CASE WHEN i=1 THEN '' WHEN i<=11 THEN 'E1001' ELSE 'E'||(1002+(dp+3)%5+5*(f%2)) END,CASE i%2 WHEN 0 THEN 'F' ELSE 'M' END,
 date('1966-01-01','+'||(f*13/10)||' days'),sd,ld,CASE WHEN ld='' THEN '' WHEN d/3%6<4 THEN 'Voluntary' ELSE 'Involuntary' END,CASE WHEN ld='' THEN '' ELSE json_extract('["Better pay","Better pay","Relocation","Career change","Redundancy","Dismissal"]','$['||(d/3%6)||']') END,
 CASE WHEN c%6=0 THEN 'Fixed Term' ELSE 'Permanent' END,CASE WHEN e/5%6=0 THEN 22.5 ELSE 37.5 END,CASE WHEN i=1 THEN 128000 WHEN i<=11 THEN 60000+a*2 ELSE 25000+d%3*13000+b+(4-dp)*1700+i%2*1500 END+i,5*(c%4),CASE WHEN f%7<2 THEN 'Y' ELSE 'N' END,
 CASE WHEN sd<'2023-10-01' AND (ld='' OR ld>'2023-12-31') THEN 1+a/5%5 END,CASE WHEN sd<'2024-10-01' AND (ld='' OR ld>'2024-12-31') AND i%17<>0 THEN 2+b/100%4 END FROM t;
WITH x AS (SELECT h.*,s."Emp No" en,s."Start Date" sd,s."Leaving Date" ld,date('2023-03-01','+'||(b%755)||' days','weekday 1') fd,1+c%5 n,json_extract('["Sickness","Annual Leave","Sickness","Annual Leave","Annual Leave","Unpaid Leave","Compassionate"]','$['||(d%7)||']') ty FROM h JOIN "Staff List" s ON s."Emp No"='E'||(1001+a%180))
INSERT INTO "Absence Log" SELECT en,ty,fd,date(fd,'+'||(n-1)||' days'),n,CASE WHEN ty<>'Sickness' THEN '' WHEN e%5<n-1 THEN 'Yes' ELSE 'No' END,CASE WHEN f%11=0 THEN 'Entered late' ELSE '' END FROM x
 WHERE fd>sd AND fd<='2025-03-24' AND (ld='' OR date(fd,'+5 days')<ld) AND substr(fd,1,7)=substr(date(fd,'+'||(n-1)||' days'),1,7) GROUP BY en,fd;
WITH x AS (SELECT h.*,s."Emp No" en,s."Leaving Date" ld,date(s."Start Date",'+'||(7+c%420)||' days') bd,d%5 k FROM h JOIN "Staff List" s ON s."Emp No"='E'||(1001+e%180) WHERE i<=520)
INSERT INTO "Training Tracker" SELECT en,json_extract('["Fire Safety","GDPR Basics","Leadership Essentials","Advanced Excel","First Aid"]','$['||k||']'),json_extract('["In-house","In-house","Northstar Learning","SkillForge","SkillForge"]','$['||k||']'),
 strftime('%d/%m/%Y',bd),CASE WHEN f%5=0 THEN '' ELSE strftime('%d/%m/%Y',bd,'+'||(3+a%30)||' days') END,json_extract('[1.5,2,14,7,6]','$['||k||']'),json_extract('[25,40,850,320,150]','$['||k||']')+b%8*2.5,CASE WHEN f%5<>0 THEN 55+b%46 END FROM x
 WHERE date(bd,'+33 days')<=CASE WHEN ld='' THEN '2025-03-29' ELSE ld END GROUP BY en,k;
DROP TABLE h;
