CREATE TABLE v USING parquet AS SELECT * FROM VALUES
  (1, true, 1Y, 1S, 1, 1L, 0.0F, 0.0D, 1.50, 'a', X'00', DATE'1970-01-01', TIMESTAMP'2020-01-01 00:00:00'),
  (2, false, -1Y, -1S, -1, -1L, float('-0.0'), double('-0.0'), -1.50, '', X'', DATE'1969-12-31', TIMESTAMP'1960-01-01 00:00:00'),
  (3, true, 127Y, 256S, 65536, 4294967296L, float('NaN'), double('NaN'), 99999999999999999999.99, 'é', X'FF', DATE'9999-12-31',
   TIMESTAMP'2020-01-01 00:00:00.000001'),
  (4, false, 0Y, 0S, 0, 0L, float('Infinity'), double('-Infinity'), 0.00, 'a string beyond its view', X'0000', DATE'2000-02-29', NULL),
  (5, true, 2Y, 2S, 2, 2L, 1.5F, 1.5D, 0.01, 'a string beyond its View', X'7F', NULL, NULL),
  (6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) AS v(id, b, t, s, i, l, f, d, m, x, y, dt, ts);
CREATE TABLE p USING parquet AS SELECT * FROM v, v AS w(id2, b2, t2, s2, i2, l2, f2, d2, m2, x2, y2, dt2, ts2);

-- case: comparisons
SELECT id, id2, b = b2, t = t2, s = s2, i = i2, l = l2, f = f2, d = d2, m = m2, x = x2, y = y2, dt = dt2, ts = ts2,
  b < b2, t < t2, s < s2, i < i2, l < l2, f < f2, d < d2, m < m2, x < x2, y < y2, dt < dt2, ts < ts2,
  b >= b2, t > t2, s <= s2, i >= i2, l > l2, f >= f2, d <= d2, m > m2, x >= x2, y <= y2, dt > dt2, ts >= ts2,
  b <=> b2, i <=> i2, d <=> d2, m <=> m2, x <=> x2, m < i2, isnan(f), isnan(d), x IS NULL, m + 1 IS NOT NULL FROM p;
SELECT id, d = double('NaN'), d < double('NaN'), 0.0D >= d, f = float('-0.0'), m > 1.5, m < 99999999999999999999.99, x = 'é',
  x < 'a string beyond its view', y = X'00', y > X'7F', l > -9223372036854775808, i <=> 1 FROM v;

-- case: logic
SELECT id, id2, b AND b2, b OR b2, NOT b, b AND i > 0 OR b2 AND i2 > 0, NOT (b OR b2 OR x = 'a') FROM p;
SELECT id, id2 FROM p WHERE (b OR b2) AND x <> x2 AND NOT d < d2;

-- case: in
-- matrix: spark.sql.optimizer.inSetConversionThreshold = 1, 100
SELECT id, i IN (1, 2), i IN (1, NULL), i NOT IN (0, 5, NULL), l IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 4294967296),
  d IN (0.0D, double('NaN')), f IN (float('-0.0'), 7F), m IN (1.5, 99999999999999999999.99, 2, 3, 4, 5, 6, 7, 8),
  x IN ('', 'é'), x IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'a string beyond its view', NULL), y IN (X'FF', X'0000'),
  dt IN (DATE'2000-02-29', DATE'1969-12-31'), i IN (i2, t2, 0) FROM p;

-- case: choices
SELECT id, id2, IF(b, m, m2), IF(b2, x, 'otherwise, a long string'), CASE WHEN i > i2 THEN d WHEN b THEN 1 END,
  CASE t WHEN 1 THEN 'one' WHEN 2 THEN x2 ELSE NULL END, coalesce(dt, dt2), coalesce(m, m2, 7), nullif(i, i2), nvl(b, b2),
  least(d, d2), greatest(f, f2), least(x, x2, 'b'), greatest(m, m2, 1), least(ts, ts2), greatest(b, b2) FROM p;

-- case: scalar subqueries
SELECT id, m > (SELECT min(m) FROM v), d = (SELECT d FROM v WHERE id = 3), x = (SELECT x FROM v WHERE t = 127),
  (SELECT m FROM v WHERE id > 9), (SELECT y FROM v WHERE id = 4), (SELECT f FROM v WHERE id = 2) FROM v;

-- case: rows that Spark skips do not fail
-- set: spark.sql.ansi.enabled = true
SELECT id, id2, IF(i2 = 0, NULL, i / i2), CASE WHEN i = 0 THEN 0 WHEN 10 % i = 0 THEN 1 ELSE 7 DIV i END, i <> 0 AND 3 / i > 0,
  i = 0 OR 2 / i > 0, coalesce(i, 1 DIV (i - i)), IF(id > 9, 1 / 0, 1) FROM p;
SELECT id, id2 FROM p WHERE i <> 0 AND i2 / i > 1;
-- error: DIVIDE_BY_ZERO
SELECT b AND 1 / i2 > 0 FROM p WHERE id = 6;
