-- Invented data, the same on every run.
CREATE TABLE sales_export ("Sale Date" TEXT, "Store" TEXT, "Department" TEXT, "Item" TEXT,
  "Qty" INTEGER, "Unit Price" REAL, "Unit Cost" REAL, "Payment Method" TEXT);

INSERT INTO sales_export
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3655),
  mixed AS (SELECT i,
    (i * i * 7943 + i * 311) % 100003 AS a,
    (i * i * 6295 + i * 877) % 99991 AS b,
    (i * i * 3595 + i * 1291) % 100019 AS c,
    (i * i * 9457 + i * 523) % 99989 AS d,
    (i * i * 5011 + i * 1999) % 100043 AS e FROM n)
SELECT
  date('2023-01-01', '+' || (i % 731) || ' days'),
  json_extract('["Airport", "Downtown", "Mall", "Seafront"]', '$[' || (a % 4) || ']'),
  json_extract('["Garden", "Kitchen", "Toys"]', '$[' || (b % 3) || ']'),
  CASE WHEN b % 12 >= 9 AND i % 731 >= 365 THEN json_extract('["Rake", "Whisk", "Marbles"]', '$[' || (b % 3) || ']')
    ELSE json_extract('["Hose", "Kettle", "Kite", "Spade", "Pan", "Puzzle", "Planter", "Toaster", "Robot", "Shears", "Grater", "Drum"]', '$[' || (b % 12) || ']') END,
  1 + c % 9,
  12 + d % 3000 / 100.0,
  4 + e % 800 / 100.0,
  json_extract('["Card", "Card", "Cash", "Voucher"]', '$[' || (c / 9 % 4) || ']')
FROM mixed;
