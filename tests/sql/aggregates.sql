-- case: every type
-- matrix: spark.sql.ansi.enabled = true, false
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
SELECT count(*), count(o), count(s, l), sum(t), sum(h), sum(i), sum(l), sum(f), sum(d), sum(m), sum(p), sum(w) FROM edge;
SELECT g, count(*), count(o), count(s, l), sum(t), sum(h), sum(i), sum(l), sum(f), sum(d), sum(m), sum(p), sum(w) FROM edge GROUP BY g;
SELECT k, avg(t), avg(i), avg(l), avg(f), avg(d), avg(p), avg(w), sum(p), try_avg(w), try_sum(i) FROM edge GROUP BY k;
SELECT avg(t), avg(i), avg(p), avg(w), try_sum(w) FROM edge;
SELECT g, min(o), max(o), min(t), max(h), min(i), max(l), min(f), max(f), min(d), max(d), min(m), max(p), min(w), max(w),
  min(day), max(at), min(ntz) FROM edge GROUP BY g;
SELECT min(o), max(t), min(h), max(i), min(l), min(f), max(d), max(m), min(p), max(w), max(day), min(at), min(s), max(b) FROM edge;
SELECT k, min(s), max(s), min(b), max(b), sum(w) FROM edge GROUP BY k;
SELECT o, t, h, i, l, m, p, day, at, ntz, count(*) FROM edge GROUP BY ALL;
SELECT DISTINCT w, s, b FROM edge;
SELECT g, min(NULL), count(NULL), sum(1), max('constant'), count(1) FROM edge GROUP BY g;
SELECT g + 1, sum(i) * 2 + count(*) FROM edge GROUP BY g + 1 HAVING max(p) > 1;
SELECT g, sum(p + (SELECT min(m) FROM edge)) FROM edge GROUP BY g;
SELECT g, bit_and(t), bit_or(h), bit_xor(i), bit_and(l), bool_and(o), some(o), count_if(o), any_value(k),
  max_by(s, l), min_by(w, d), max_by(day, b), min_by(b, w), max_by(NULL, i), max_by(f, NULL) FROM edge GROUP BY g;

-- case: float keys
CREATE TABLE t USING parquet AS SELECT d, float(d) f FROM VALUES
  (0D), (double('-0.0')), (double('NaN')), (-double('NaN')), (double('Infinity')), (NULL), (1D) AS v(d);
SELECT d, count(*) FROM t GROUP BY d;
SELECT f, d, count(*) FROM t GROUP BY f, d;
SELECT count(DISTINCT d) FROM t;

-- case: no input
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t USING parquet AS SELECT int(id) i, CAST(id AS DECIMAL(15,2)) m, string(id) s FROM range(10);
SELECT count(*), count(i), sum(i), try_sum(i), sum(m), avg(i), avg(m), min(s), max(m), first(i), last(s) FROM t WHERE i % 20 = 15;
SELECT count(DISTINCT m), sum(DISTINCT m), sum(i) FROM t WHERE i % 20 = 15;
SELECT s, count(*), sum(m) FROM t WHERE i % 20 = 15 GROUP BY s;
SELECT 1 FROM (SELECT count(*) FROM t);

-- case: filter and distinct
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t USING parquet AS SELECT id % 7 g, nullif(id % 13, 5) v, cast(id % 11 AS DECIMAL(12,2)) m FROM range(0, 20000, 1, 3);
SELECT g, count(*) FILTER (WHERE v > 3), sum(m) FILTER (WHERE g = 2), avg(m) FILTER (WHERE v < 0), min(v) FILTER (WHERE m > g),
  sum(m) FROM t GROUP BY g;
SELECT sum(100 DIV v) FILTER (WHERE v != 0), count(v, m) FILTER (WHERE g < 3) FROM t WHERE m != 4;
-- ansi-error: DIVIDE_BY_ZERO
SELECT sum(100 DIV v) FILTER (WHERE g = 1) FROM t;
SELECT g, count(DISTINCT v), sum(DISTINCT v), avg(m), max(m) FILTER (WHERE v = 1) FROM t GROUP BY g;
SELECT count(DISTINCT v, m), count(*) FROM t;
SELECT avg(DISTINCT m), sum(v) FROM t;

-- case: first and last
CREATE TABLE t USING parquet AS SELECT id % 3 g, if(id < 4 OR id > 95, NULL, id) v, if(id < 4 OR id > 95, NULL, repeat('x', id)) s
  FROM range(0, 100, 1, 1);
SELECT g, first(v), last(v), first(v, true), last(v, true), first(v) FILTER (WHERE v > 50), last(v) FILTER (WHERE v < 0) FROM t GROUP BY g;
SELECT first(s), last(s), first(s, true), last(s, true) FROM t;
-- Only the rows that are picked evaluate these arguments.
SELECT first(10 DIV (g - 1)), first(g DIV 0) FILTER (WHERE g > 5), min_by(100 DIV (v - 50), v), covar_pop(nullif(g, 1), 1 / (g - 1)) FROM t;
-- error: DIVIDE_BY_ZERO
SELECT g, first(10 DIV (g - 1)) FROM t GROUP BY g;
-- fallback: its argument can fail
SELECT first(10 DIV (g + 1), true) FROM t;

-- case: long overflow
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t (g INT, l BIGINT) USING parquet;
INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 9223372036854775807), (2, 9223372036854775807), (2, 1), (2, -5),
  (3, -9223372036854775808), (4, 9223372036854775807), (4, -9223372036854775808);
INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1), (3, 0), (5, NULL);
SELECT g, try_sum(l), avg(l) FROM t GROUP BY g;
SELECT g, sum(l) FROM t WHERE g > 2 GROUP BY g;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT sum(l) FROM t WHERE g = 1;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT g, sum(l) FROM t WHERE g = 2 GROUP BY g;

-- case: decimal overflow
-- matrix: spark.sql.ansi.enabled = true, false
-- matrix: spark.sql.codegen.wholeStage = true, false
CREATE TABLE t (g INT, m DECIMAL(38,0), s STRING) USING parquet;
INSERT INTO t SELECT /*+ COALESCE(1) */ g, m * 10000000000000000000000000000000000000, 's' FROM VALUES
  (1, 6), (2, 9), (2, 9), (3, 9), (3, 9), (3, 9), (3, -9), (3, -9), (4, -9), (5, NULL) AS v(g, m);
INSERT INTO t SELECT /*+ COALESCE(1) */ g, m * 10000000000000000000000000000000000000, 's' FROM VALUES (1, 6), (2, -9), (4, 0) AS v(g, m);
SELECT g, try_sum(m), try_avg(m) FROM t GROUP BY g;
SELECT g, try_sum(m), min(s) FROM t GROUP BY g;
SELECT try_sum(m) FROM t WHERE g = 3;
SELECT g, sum(m) FROM t WHERE g > 3 GROUP BY g;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT g, sum(m) FROM t WHERE g = 1 GROUP BY g;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT sum(m) FROM t WHERE g = 2;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT g, avg(m) FROM t WHERE g = 2 GROUP BY g;

-- case: decimal overflow in generated code
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t (g INT, m DECIMAL(38,38)) USING parquet;
INSERT INTO t VALUES (1, 0.9);
INSERT INTO t VALUES (1, 0.9);
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE
SELECT sum(m) FROM t;
-- declines: the total has more than 38 digits
SELECT avg(m), try_avg(CAST(0 - m AS DECIMAL(38,38))) FROM t;
-- declines: the totals have more than 38 digits
SELECT avg(m) OVER (ORDER BY m ROWS 1 PRECEDING) FROM t;
SELECT g, avg(m * 0.1), min(string(g)) FROM t GROUP BY g;
-- fallback: only one partition
SELECT avg(m) FROM (SELECT * FROM t LIMIT 5);
