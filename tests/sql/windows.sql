CREATE TABLE t USING parquet AS SELECT id, nullif(int(id * id % 7), 4) g, nullif(int(pmod(hash(id), 23)), 5) o,
  if(pmod(hash(id, 1), 3) = 0, NULL, hash(id, 2) % 1000) v, CAST(v / 8 AS DECIMAL(7,2)) m, CAST(v / 3 AS DECIMAL(17,2)) p,
  v / 7 d, if(v IS NULL, NULL, repeat(string(v), int(id % 7))) s, DATE'2024-02-20' + o day FROM range(0, 300, 1, 2);

-- case: ranks
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w,
  row_number() OVER u, ntile(7) OVER u, ntile(1000) OVER u, rank() OVER (ORDER BY s DESC, g), cume_dist() OVER (PARTITION BY id ORDER BY o)
FROM t WINDOW w AS (PARTITION BY g ORDER BY o DESC), u AS (PARTITION BY g ORDER BY o DESC, id);
SELECT g, o, sum(m) / sum(sum(m)) OVER (PARTITION BY g), avg(sum(p)) OVER (PARTITION BY g), rank() OVER (PARTITION BY g ORDER BY sum(m) / 3)
FROM t WHERE v > 0 GROUP BY g, o;

-- case: group limits
SELECT * FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY o DESC) r FROM t) WHERE r <= 4
UNION ALL SELECT * FROM (SELECT id, dense_rank() OVER (ORDER BY o) r FROM t) WHERE r = 2
UNION ALL SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY s, g ORDER BY o, id) r FROM t) WHERE r = 1;

-- case: frames of rows
SELECT id, count(*) OVER a, count(v) OVER a, sum(v) OVER a, sum(m) OVER a, avg(m) OVER a, avg(p) OVER a, min(s) OVER a, max(d) OVER a, first(s) OVER a, last(v, true) OVER a,
  count(v, o) OVER b, sum(p) OVER b, sum(d) OVER b, avg(v) OVER b, min(p) OVER b, max(s) OVER b, first(v, true) OVER b, last(s) OVER b,
  count(v) OVER c, sum(m) OVER c, sum(d) OVER c, avg(v) OVER c, avg(p) OVER c, min(day) OVER c, max(s) OVER c, first(s, true) OVER c, last(s, true) OVER c,
  sum(v) OVER e, avg(d) OVER e, min(v) OVER e, last(v) OVER e, sum(p) OVER f, max(m) OVER f, first(v) OVER f, count(*) OVER f
FROM t WINDOW a AS (PARTITION BY g ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
  b AS (PARTITION BY g ORDER BY id ROWS UNBOUNDED PRECEDING), c AS (PARTITION BY g ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING),
  e AS (PARTITION BY g ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING), f AS (PARTITION BY g ORDER BY id ROWS BETWEEN 9 PRECEDING AND 4 PRECEDING);

-- case: frames of ranges
SELECT id, sum(p) OVER (PARTITION BY g ORDER BY o), max(s) OVER (PARTITION BY g ORDER BY o RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
  count(*) OVER (PARTITION BY g ORDER BY o RANGE CURRENT ROW), sum(v) OVER (PARTITION BY g ORDER BY o RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING),
  min(v) OVER (PARTITION BY g ORDER BY o DESC NULLS FIRST RANGE BETWEEN 2 FOLLOWING AND 5 FOLLOWING),
  count(*) OVER (PARTITION BY g ORDER BY m DESC RANGE BETWEEN 99999.99 PRECEDING AND 10.5 PRECEDING),
  avg(m) OVER (PARTITION BY g ORDER BY d NULLS LAST RANGE 20.25 PRECEDING),
  sum(v) OVER (PARTITION BY g ORDER BY day DESC RANGE BETWEEN INTERVAL 2 DAYS PRECEDING AND INTERVAL 1 DAY FOLLOWING),
  sum(v) OVER (PARTITION BY g ORDER BY day DESC RANGE BETWEEN UNBOUNDED PRECEDING AND 4 PRECEDING) FROM t;

-- case: any aggregate over any frame
CREATE TEMP VIEW u AS SELECT *, struct(o, s) pair, CASE v % 3 WHEN 0 THEN INTERVAL 7 MONTHS WHEN 1 THEN INTERVAL 2 MONTHS WHEN -1 THEN INTERVAL -30 MONTHS END months,
  CASE v % 4 WHEN 0 THEN INTERVAL 1.5 SECONDS WHEN 1 THEN INTERVAL 86400.000001 SECONDS WHEN -2 THEN INTERVAL -9 SECONDS END seconds FROM t;
SELECT id, collect_list(s) OVER a, collect_set(v) OVER a, percentile(m, array(0.1, 0.5)) OVER a, corr(v, o) OVER a, max(pair) OVER a, mode(o) OVER a,
  collect_list(pair) OVER b, collect_set(o) OVER b, approx_count_distinct(s) OVER b, percentile_approx(v, 0.4, 5) OVER b, stddev(d) OVER b, bit_xor(v) OVER b, sum(months) OVER b,
  collect_set(s) OVER c, max_by(s, o) OVER c, skewness(v) OVER c, min(pair) OVER c, listagg(s, ',') OVER c, sum(months) OVER c, sum(seconds) OVER c,
  collect_list(v) OVER e, min_by(id, pair) OVER e, percentile_approx(d, array(0.9, 0.2), 4) OVER e, regr_slope(v, o) OVER e,
  collect_list(m) OVER f, percentile(v, 0.3, o) OVER f, percentile_approx(day, 0.5, 3) OVER f, bit_or(v) OVER f, covar_samp(d, o) OVER f
FROM u WINDOW a AS (PARTITION BY g ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
  b AS (PARTITION BY g ORDER BY id ROWS UNBOUNDED PRECEDING), c AS (PARTITION BY g ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING),
  e AS (PARTITION BY g ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING), f AS (PARTITION BY g ORDER BY id RANGE BETWEEN 150 PRECEDING AND 9 PRECEDING);
SELECT id, median(p) OVER (PARTITION BY o), percentile_disc(0.3) WITHIN GROUP (ORDER BY v DESC) OVER (PARTITION BY id),
  approx_count_distinct(v) OVER (PARTITION BY g ORDER BY o), mode(v, true) OVER (ORDER BY o RANGE CURRENT ROW) FROM t;

-- case: offsets
SELECT id, lag(v) OVER w, lead(s, 2) OVER w, lag(s, 3, 'none') OVER w, lead(p, 40, m) OVER w, lag(v, -2, o) OVER w, lead(d, 0) OVER w, lag(NULL) OVER w, lead(7, 1000, 8) OVER w,
  lag(s) IGNORE NULLS OVER w, lag(v, 3, -1) IGNORE NULLS OVER w, lead(m) IGNORE NULLS OVER w, lead(s, 4, string(id)) IGNORE NULLS OVER w, lag(v, 0, 1) IGNORE NULLS OVER w,
  nth_value(s, 3) OVER w, nth_value(v, 40) IGNORE NULLS OVER w,
  nth_value(v, 5) IGNORE NULLS OVER (PARTITION BY g ORDER BY id ROWS UNBOUNDED PRECEDING),
  nth_value(s, 44) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
  nth_value(v, 2) IGNORE NULLS OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)
FROM t WINDOW w AS (PARTITION BY g ORDER BY id);

-- case: floats
CREATE TABLE f USING parquet AS SELECT id, double(element_at(array('NaN', '-0.0', '0.0', NULL, 'Infinity', '-Infinity', '1e16', '1', '-1e16', '0.1'),
  int(pmod(hash(id), 10)) + 1)) d, float(d) r FROM range(0, 80, 1, 1);
SELECT id, count(*) OVER (PARTITION BY d), dense_rank() OVER (ORDER BY r DESC), count(*) OVER (ORDER BY d RANGE BETWEEN 1 PRECEDING AND CURRENT ROW),
  min(d) OVER w, max(r) OVER w, sum(d) OVER w = 0, sum(d) OVER w, avg(r) OVER w FROM f WINDOW w AS (ORDER BY id ROWS 2 PRECEDING);
SELECT * FROM (SELECT id, rank() OVER (PARTITION BY r ORDER BY d) n FROM f) WHERE n = 1;

-- case: overflow
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE big USING parquet AS SELECT * FROM VALUES (1, -9223372036854775807L, 9e37BD, 1), (2, 9223372036854775807L, 9e37BD, 2),
  (3, 9L, 9e37BD, 2147483646), (4, -20L, 9e37BD, 2147483647), (5, NULL, -9e37BD, NULL), (6, 1L, -9e37BD, -2147483648), (7, 2L, -9e37BD, 0) AS v(id, l, w, i);
SELECT id, sum(w) OVER a, sum(l) OVER (ORDER BY id), try_sum(w) OVER b, try_sum(l) OVER b FROM big
WINDOW a AS (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), b AS (ORDER BY id ROWS 2 PRECEDING);
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT id, sum(l) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 3 FOLLOWING) FROM big;
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE
SELECT id, sum(w) OVER (ORDER BY id) FROM big;
SELECT id, sum(w) OVER (ORDER BY id) FROM big LIMIT 1;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT id, count(*) OVER (ORDER BY i RANGE BETWEEN 2 PRECEDING AND 2 FOLLOWING) FROM big;
-- The edge has reached the end by the time that its value overflows.
SELECT id, count(*) OVER (ORDER BY i RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM big;

-- case: fallbacks
-- fallback: the frame ROWS BETWEEN
SELECT id, sum(v) OVER (ORDER BY id ROWS BETWEEN 2147483647 PRECEDING AND 2 FOLLOWING) FROM t;
