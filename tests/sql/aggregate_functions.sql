-- One file and few groups, so that Spark too takes each group's rows in order. Group 0 has only nulls, and group 1 one row.
CREATE TABLE t USING parquet AS SELECT id, CASE WHEN id < 3 THEN 0 WHEN id = 3 THEN 1 ELSE int(sqrt(id) % 9) + 2 END g,
  if(id < 3 OR id % 7 = 0, NULL, hash(id) % (g * g * g)) i, i > 0 o, tinyint(i % 100) y, i * 9876543211 l, i / 4 d, float(i / 3) f,
  CAST(i / 8 AS DECIMAL(7,2)) m, CAST(l / 7 AS DECIMAL(30,10)) w, repeat(string(i), pmod(i, 9)) s, binary(s) b, DATE'2024-02-20' + i day,
  if(i IS NULL, NULL, CAST(element_at(array('NaN', '-0.0', '0.0', 'Infinity', '-Infinity', '1e300', '0.1', '7'), pmod(i, 8) + 1) AS DOUBLE)) odd,
  CAST(l AS TIMESTAMP) at
  FROM range(0, 1500, 1, 1);
CREATE TEMP VIEW n AS SELECT *, if(i IS NULL, NULL, struct(nullif(i % 3, 0), s)) pair, struct(struct(odd, b), w) deep,
  CASE i % 3 WHEN 0 THEN INTERVAL 7 MONTHS WHEN 1 THEN INTERVAL 2 MONTHS WHEN -1 THEN INTERVAL -30 MONTHS END months,
  CASE i % 4 WHEN 0 THEN INTERVAL 1.5 SECONDS WHEN 1 THEN INTERVAL 86400.000001 SECONDS WHEN -2 THEN INTERVAL -9 SECONDS END seconds FROM t;

-- case: collecting
SELECT g, collect_list(i), collect_list(o), collect_list(odd), collect_list(m), collect_list(w), collect_list(s), collect_list(b), collect_list(deep), array_agg(NULL), collect_list(map(id, array(s, NULL))),
  collect_list(y) FILTER (WHERE o), collect_set(i), collect_set(o), collect_set(y), collect_set(l), collect_set(d), collect_set(f), collect_set(odd), collect_set(float(odd)),
  collect_set(m), collect_set(s), collect_set(b), collect_set(day), collect_set(seconds), collect_set(pair), collect_set(1), collect_set(array(o, i > 5)), collect_set(w * 0) FROM n GROUP BY g;
SELECT collect_list(s), collect_set(i), listagg(s), collect_list(pair) FILTER (WHERE g > 99) FROM n;
SELECT collect_list(s), collect_set(i), listagg(s), mode(s), median(i), percentile_approx(i, 0.5), approx_count_distinct(i), max(pair), corr(i, d), bit_or(i) FROM n WHERE id % 9999 = 2000;
SELECT g, collect_list(all_of), collect_set(set_of), max(all_of), min(set_of) FROM
  (SELECT g, o, collect_list(s) all_of, collect_set(y % 3) set_of FROM t WHERE o GROUP BY g, o) GROUP BY g;
SELECT g, listagg(s), listagg(b, X'00FF'), string_agg(s, 'a delimiter that is long') WITHIN GROUP (ORDER BY s DESC), listagg(s, NULL) WITHIN GROUP (ORDER BY odd, w DESC),
  listagg(string(id), ',') WITHIN GROUP (ORDER BY o DESC NULLS FIRST, pair NULLS LAST) FROM n GROUP BY g;
SELECT g, listagg(DISTINCT s, '-') WITHIN GROUP (ORDER BY s) FROM t GROUP BY g;

-- case: extremes of nested values and by keys
SELECT g, min(pair), max(pair), min(deep), max(deep), max_by(id, odd), min_by(id, odd), max_by(deep, o), min_by(s, pair), max_by(m, deep), max(array(odd, d)), min(array(s)), max_by(map(id, s), array(y)),
  min_by(w, s) FILTER (WHERE o), min(months), max_by(seconds, months) FROM n GROUP BY g;

-- case: statistics
-- matrix: spark.sql.legacy.statisticalAggregate = false, true
SELECT g, skewness(d), kurtosis(i), skewness(odd), var_pop(f), corr(i, id), covar_pop(d, id), covar_samp(id, f), regr_count(i, id), regr_avgx(i, id), regr_avgy(m, id),
  regr_r2(i, id), regr_sxx(i, id), regr_sxy(i, id), regr_syy(i, id), regr_slope(i, id), regr_intercept(id, d), regr_slope(i, 1), kurtosis(1) FROM t GROUP BY g;
-- error: DIVIDE_BY_ZERO
SELECT corr(i, 1) FROM t;

-- case: percentiles and modes
-- matrix: spark.sql.legacy.percentileDiscCalculation = false, true
SELECT g, median(i), median(months), percentile(d, array(0, 1, 0.333, 0.01)), percentile(w, array(0.77)), percentile(m, array(0.2, 0.6), id % 4), percentile(y, 0.5, abs(l)),
  percentile(odd + 0, array(0.05, 0.5, 0.8, 0.95)), percentile(seconds, array(0.31)), percentile(f, array()), percentile_cont(0.25) WITHIN GROUP (ORDER BY l DESC),
  percentile_disc(array(0, 0.25, 0.5, 1)) WITHIN GROUP (ORDER BY f), percentile_disc(0.9) WITHIN GROUP (ORDER BY months DESC),
  mode(i, true), mode(s, true), mode(pair, true), mode(w, true), mode() WITHIN GROUP (ORDER BY d DESC), mode() WITHIN GROUP (ORDER BY o) FROM n GROUP BY g;
SELECT g, mode(i), mode(id), mode(l), mode(o), mode(d), mode(f), mode(odd), mode(m), mode(s), mode(day), mode(pair) FROM n GROUP BY g;
-- error: NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION
SELECT percentile(d, 0.5, i) FROM t;

-- case: approximations
SELECT g, percentile_approx(i, 0.5), percentile_approx(y, array(0.9, 0, 1, 0.3), 10), percentile_approx(l, array(0.5, 0.51), 7), percentile_approx(f, 0.2, 1),
  percentile_approx(odd, array(0.1, 0.3, 0.5, 0.9), 20), percentile_approx(m, 0.7, 9) * 3, percentile_approx(w, array(0.2, 0.9))[1], percentile_approx(day, 0.5, 3), percentile_approx(at, array(0.5)),
  percentile_approx(months, 0.5), percentile_approx(d, array()), approx_count_distinct(i), approx_count_distinct(odd), approx_count_distinct(w, 0.3), approx_count_distinct(s, 0.2),
  approx_count_distinct(id, 0.15), approx_count_distinct(deep, 0.1), approx_count_distinct(o), approx_count_distinct(m, 0.02) FILTER (WHERE o) FROM n GROUP BY g;
-- Enough rows to compress summaries on the way, and to cross each range of the estimates.
SELECT int(sqrt(id) / 25), approx_count_distinct(id), approx_count_distinct(id DIV 9), approx_count_distinct(id DIV 40, 0.1), approx_count_distinct(id, 0.02) FROM range(0, 200000, 1, 3) GROUP BY 1;
SELECT percentile_approx(hash(id), array(0.001, 0.25, 0.5, 0.99)), percentile_approx(id % 1000, array(0.3, 0.6), 50), percentile(hash(id) % 5000, array(0.37)) FROM range(0, 330000, 1, 3);

-- case: intervals
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TEMP VIEW big AS SELECT /*+ REPARTITION(1) */ g, CAST(n * 1500000000 AS INTERVAL MONTH) months, CAST(n * 6000000000000 AS INTERVAL SECOND) seconds
  FROM VALUES (1, 1), (1, 1), (2, -1), (2, NULL), (3, NULL) AS v(g, n);
SELECT g, sum(months), sum(seconds), try_sum(months), avg(months), avg(seconds) FROM n GROUP BY g;
SELECT g, try_sum(months), try_sum(seconds), try_avg(months), try_avg(seconds) FROM big GROUP BY g;
-- error: INTERVAL_ARITHMETIC_OVERFLOW
SELECT sum(months) FROM big;
-- error: INTERVAL_ARITHMETIC_OVERFLOW
SELECT sum(seconds) OVER (PARTITION BY g ORDER BY seconds DESC) FROM big;

-- case: pivots
SELECT * FROM (SELECT g, y % 3 k, i, w FROM t) PIVOT (sum(i) total, max(w) most FOR k IN (0, 2, NULL, 9));
SELECT * FROM (SELECT o, pair.s, d FROM n) PIVOT (count(d) FOR (o, s) IN ((true, ''), (true, '1'), (false, '-1-1-1-1-1-1-1-1')));

-- case: fallbacks
-- fallback: the scale of an approximate percentile
SELECT g, string(percentile_approx(m, 0.5)) FROM t GROUP BY g;
-- fallback: aggregate function mode is not supported here
SELECT mode(b) FROM t WHERE id = 5;
-- fallback: aggregate function histogram_numeric is not supported
SELECT histogram_numeric(i, 3) FROM t WHERE id = 5;

-- case: two errors in one row
-- set: spark.sql.ansi.enabled = true
-- error: CAST_INVALID_INPUT
SELECT collect_list(1 DIV g), count(int(concat('x', g))) FROM t;
