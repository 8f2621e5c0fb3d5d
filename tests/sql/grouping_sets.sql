-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t USING parquet AS
  SELECT id, nullif(CAST(id % 7 AS int), 3) k, IF(id % 5 = 0, NULL, concat('text number ', id % 11)) s, CAST(id % 100 / 8 AS decimal(7, 2)) d
  FROM range(0, 12000, 1, 2);

-- case: rollups and cubes
SELECT k, s, d, grouping(k), grouping_id(), count(*), avg(d), min(s), sum(id) FROM t WHERE id % 3 > 0 GROUP BY CUBE (k, s, d);
SELECT k, s, grouping(k) + grouping(s) level, first(id % 1), max(d) FROM t GROUP BY ROLLUP (k, s) HAVING grouping(k) = 0 ORDER BY level DESC, k, s LIMIT 20;
SELECT k % 2, count(*) FROM t GROUP BY GROUPING SETS ((k % 2), (k % 2), (), (s));
SELECT k, count(*) FROM t WHERE id % 2 > 1 GROUP BY ROLLUP (k);

-- case: several distincts
SELECT k, count(DISTINCT s), sum(DISTINCT d) FILTER (WHERE id > 9000), count(DISTINCT s, d), avg(id), stddev(d), max(s) FROM t GROUP BY k;
-- ansi-error: DIVIDE_BY_ZERO
SELECT count(DISTINCT id DIV k), count(DISTINCT s) FROM t;

-- case: unpivot
SELECT * FROM t UNPIVOT (value FOR name IN (id, k, d)) WHERE s LIKE '%3';
