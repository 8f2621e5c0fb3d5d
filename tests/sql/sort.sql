-- case: every type
CREATE TABLE edge (g INT, k STRING, o BOOLEAN, t TINYINT, h SMALLINT, i INT, l BIGINT, f FLOAT, d DOUBLE,
  m DECIMAL(7,2), p DECIMAL(15,2), w DECIMAL(28,10), day DATE, at TIMESTAMP, ntz TIMESTAMP_NTZ, s STRING, b BINARY) USING parquet;
INSERT INTO edge SELECT /*+ COALESCE(1) */ * FROM VALUES
  (1, 'a', true, 127, 32767, 2147483647, 4611686018427387903, float('NaN'), double('NaN'), 99999.99, 9999999999999.99,
    999999999999999999.9999999999, DATE'9999-12-31', TIMESTAMP'9999-12-31 23:59:59.999999', TIMESTAMP_NTZ'2020-01-01 00:00:00', 'a string of many bytes', X'FF'),
  (1, 'a', false, -128, -32768, -2147483648, -4611686018427387904, float('-Infinity'), double('Infinity'), -99999.99, -0.01,
    -922337203.6854775809, DATE'1900-01-01', TIMESTAMP'1901-01-01 00:00:00', TIMESTAMP_NTZ'1969-12-31 23:59:59', 'a string of many bytes!', X'00'),
  (2, '', true, 0, 0, 0, 0, float('-0.0'), double('-0.0'), 0, 0, 0, DATE'1970-01-01', TIMESTAMP'1970-01-01 00:00:00', NULL, '', X''),
  (3, 'a key that is not inline', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO edge SELECT /*+ COALESCE(1) */ * FROM VALUES
  (1, 'a', NULL, 127, 1, 2147483647, 7, 1.5, 2.5, 99999.99, 9999999999999.99, 922337203.6854775808, NULL, NULL, NULL, 'é', X'0000'),
  (NULL, NULL, true, 1, 2, 3, 4, -5.5, -6.5, 7.01, 8.02, 9.03, DATE'2000-02-29', TIMESTAMP'2000-02-29 12:00:00', NULL, 'a strin', X'7F80'),
  (NULL, NULL, false, 1, 2, 3, NULL, float('Infinity'), double('-Infinity'), 7.02, NULL, 9.03, NULL, NULL, NULL, 'a strin\u0000', NULL);
SELECT o, t, h FROM edge ORDER BY o DESC, t NULLS LAST, h DESC NULLS FIRST;
SELECT i, l FROM edge ORDER BY i DESC, l;
SELECT f FROM edge ORDER BY f;
SELECT d FROM edge ORDER BY d DESC;
SELECT m, p FROM edge ORDER BY m, p DESC;
SELECT w FROM edge ORDER BY w;
SELECT day, at, ntz FROM edge ORDER BY day, at DESC, ntz;
SELECT s FROM edge ORDER BY s;
SELECT k, b FROM edge ORDER BY k DESC, b DESC;
SELECT * FROM edge ORDER BY length(s) % 3, s DESC;
SELECT * FROM edge ORDER BY w DESC, s LIMIT 4;
SELECT s FROM edge ORDER BY d NULLS LAST LIMIT 3 OFFSET 2;

-- case: zeros tie, and so do NaNs
CREATE TABLE t USING parquet AS SELECT d, float(d) f, n FROM VALUES
  (0D, 1), (double('-0.0'), 2), (0D, 3), (double('NaN'), 4), (-double('NaN'), 5), (double('NaN'), 6), (double('Infinity'), 7) AS v(d, n);
SELECT n FROM t ORDER BY d, n;
SELECT n FROM t ORDER BY f DESC, n LIMIT 6;

-- case: a key that overflows
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t USING parquet AS SELECT * FROM VALUES (1), (2147483647), (-5), (NULL) AS v(i);
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT i FROM t ORDER BY i + 1;

-- case: a later key that would overflow
CREATE TABLE t USING parquet AS SELECT * FROM VALUES (1), (2147483647), (-5) AS v(i);
-- fallback: only to break ties
SELECT i FROM t ORDER BY i, i + 1 LIMIT 2;
-- error: ARITHMETIC_OVERFLOW
SELECT i FROM t ORDER BY i, i + 1;
-- The projection below the sort has evaluated this one for every row.
SELECT i - 1 AS less FROM t ORDER BY less, i - 1 LIMIT 2;

-- case: many rows
CREATE TABLE t USING parquet AS
  SELECT id, nullif(abs(hash(id)) % 50, 7) few, xxhash64(id) wide, concat('a long common prefix ', hash(id) % 1000) s FROM range(0, 20000, 1, 3);
SELECT * FROM t ORDER BY few DESC, s, wide;
SELECT * FROM t ORDER BY s DESC, id LIMIT 10;
SELECT * FROM t ORDER BY few, id DESC LIMIT 3000;
SELECT * FROM t ORDER BY wide LIMIT 500000;
SELECT * FROM t WHERE id % 2 = 3 ORDER BY wide;
