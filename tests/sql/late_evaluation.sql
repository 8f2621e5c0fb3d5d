-- Spark computes a column where it is first used, so each of these succeeds although one row divides by zero.
-- set: spark.sql.ansi.enabled = true
-- matrix: spark.sql.adaptive.enabled = true, false
CREATE TABLE t USING parquet AS SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 12, 4, 1), (2, 7, 0, NULL), (3, 9, 3, 1) AS v(id, a, b, c);
CREATE TABLE kept USING parquet AS SELECT * FROM VALUES (1, 2), (3, 5) AS v(id, n);
CREATE TEMPORARY VIEW q AS SELECT id, a DIV b q FROM t;

-- case: joins
SELECT /*+ BROADCAST(kept) */ id, q FROM q JOIN kept USING (id);
SELECT /*+ BROADCAST(kept) */ sum(q) FROM q LEFT SEMI JOIN kept USING (id);
SELECT /*+ BROADCAST(kept) */ q.id, q FROM kept JOIN q ON q.id = kept.id AND q.id < n;
SELECT /*+ BROADCAST(kept) */ id, IF(n IS NULL, 0, q) FROM q LEFT JOIN kept USING (id);
SELECT /*+ BROADCAST(x, y) */ id, q + y.n FROM q LEFT JOIN kept x USING (id) JOIN kept y USING (id);
-- error: DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(kept) */ id, q FROM q LEFT JOIN kept USING (id);

-- case: limits
SELECT * FROM q LIMIT 1;
SELECT sum(q) FROM (SELECT * FROM q LIMIT 1);
SELECT id FROM t WHERE a DIV b > 1 LIMIT 1;
-- error: DIVIDE_BY_ZERO
SELECT id FROM t WHERE a DIV b > 1 LIMIT 2;
SELECT /*+ BROADCAST(kept) */ t.id FROM t JOIN kept ON t.a DIV t.b * 0 + t.id = kept.id LIMIT 1;
SELECT * FROM (SELECT a DIV b FROM t UNION ALL SELECT 1L FROM t WHERE id < 0) LIMIT 1;
-- fallback: beyond the limit
SELECT /*+ BROADCAST(u) */ t.id FROM t JOIN t u ON t.id = u.id AND t.a DIV u.b > 1 LIMIT 1;
-- fallback: beyond the limit
SELECT /*+ BROADCAST(kept) */ t.id FROM t JOIN kept ON t.a DIV t.b > kept.n LIMIT 1;
CREATE TABLE listed USING json AS SELECT *, array(a) l FROM t;
-- fallback: Filter runs on Spark
SELECT /*+ BROADCAST(kept) */ id FROM listed JOIN kept USING (id) WHERE size(l) + a DIV b > 0 LIMIT 1;

-- case: filters
SELECT id, sum(a) / sum(b) FROM t GROUP BY id HAVING sum(b) <> 0;
SELECT * FROM (SELECT id, sum(b) s, sum(a) / sum(b) r FROM t GROUP BY id) WHERE s <> 0 AND r > 1;
SELECT id FROM t WHERE coalesce(a DIV b, 0) + c > 0 AND c IS NOT NULL;
SELECT id FROM t WHERE (a DIV b) IS NOT NULL AND b <> 0;
