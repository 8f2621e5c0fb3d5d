-- matrix: spark.sql.ansi.enabled = true, false
-- set: spark.sql.datetime.java8API.enabled = true
CREATE TABLE t USING parquet AS SELECT CAST(days AS INT) days, date_from_unix_date(CAST(days AS INT)) d FROM (
  SELECT id * 97 - 800000 days FROM range(20000) UNION ALL SELECT id FROM range(10900, 11400)
  UNION ALL VALUES (2932896), (2932897), (-719528), (-719529), (2147483647), (-2147483648), (NULL));
SELECT days, year(d), quarter(d), month(d), day(d), string(d), extract(YEAR FROM d), date_add(d, 1), date_sub(d, days),
  date_add(d, 7Y), datediff(d, DATE'2000-01-01'), d + INTERVAL '90' DAY > DATE'1998-12-01' FROM t;
