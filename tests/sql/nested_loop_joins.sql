CREATE TABLE l USING parquet AS SELECT * FROM VALUES (1, 'one'), (1, 'one'), (4, 'a text that is not inlined'), (NULL, 'null'), (9, NULL) AS v(k, s);
CREATE TABLE r USING parquet AS SELECT * FROM VALUES (0, 0.5), (2, 1.5), (5, NULL), (NULL, 2.5), (5, NULL) AS v(k, d);

-- case: every type on either side
-- matrix: spark.sql.adaptive.enabled = true, false
SELECT /*+ BROADCAST(l) */ 1, * FROM l JOIN r ON l.k < r.k UNION ALL SELECT /*+ BROADCAST(r) */ 2, * FROM l CROSS JOIN r
  UNION ALL SELECT /*+ BROADCAST(l) */ 3, * FROM l LEFT JOIN r ON l.k < r.k UNION ALL SELECT /*+ BROADCAST(r) */ 4, * FROM l LEFT JOIN r ON l.k < r.k
  UNION ALL SELECT /*+ BROADCAST(l) */ 5, * FROM l RIGHT JOIN r ON l.k < r.k UNION ALL SELECT /*+ BROADCAST(r) */ 6, * FROM l RIGHT JOIN r ON l.k < r.k
  UNION ALL SELECT /*+ BROADCAST(l) */ 7, * FROM l FULL JOIN r ON l.k < r.k UNION ALL SELECT /*+ BROADCAST(r) */ 8, * FROM l FULL JOIN r ON l.k < r.k;
SELECT /*+ BROADCAST(l) */ 1, * FROM l SEMI JOIN r ON l.k < r.k UNION ALL SELECT /*+ BROADCAST(r) */ 2, * FROM l SEMI JOIN r ON l.k < r.k
  UNION ALL SELECT /*+ BROADCAST(l) */ 3, * FROM l ANTI JOIN r ON l.k < r.k UNION ALL SELECT /*+ BROADCAST(r) */ 4, * FROM l ANTI JOIN r ON l.k < r.k
  UNION ALL SELECT /*+ BROADCAST(l) */ 5, * FROM l SEMI JOIN r UNION ALL SELECT 6, * FROM l WHERE s = 'null' OR EXISTS (SELECT 1 FROM r WHERE r.k > l.k + 1)
  UNION ALL SELECT 7, * FROM l WHERE (k, length(s)) NOT IN (SELECT k, k + 3 FROM r WHERE k >= 0);

-- case: empty sides and no columns
-- set: spark.sql.adaptive.enabled = false
CREATE TEMPORARY VIEW e AS SELECT * FROM r WHERE k % 100 > 50;
SELECT /*+ BROADCAST(e) */ * FROM l LEFT JOIN e UNION ALL SELECT /*+ BROADCAST(e) */ * FROM l FULL JOIN e UNION ALL SELECT /*+ BROADCAST(l) */ * FROM l LEFT JOIN e
  UNION ALL SELECT * FROM l, e UNION ALL SELECT /*+ BROADCAST(l) */ *, 0, 0 FROM l ANTI JOIN e;
SELECT count(*) FROM l, r, range(5000);

-- case: order
SELECT /*+ BROADCAST(r) */ id, k FROM range(0, 9000, 1, 2) LEFT JOIN r ON id % 7 < k ORDER BY id;

-- case: cartesian products
-- matrix: spark.sql.adaptive.enabled = true, false
-- set: spark.sql.autoBroadcastJoinThreshold = -1
SELECT * FROM l, r, range(0, 7, 1, 3) WHERE l.k + r.k < id;
SELECT count(*), sum(n * k) FROM (SELECT s, count(*) n FROM l GROUP BY s) CROSS JOIN (SELECT k FROM r UNION ALL SELECT k FROM l);
SELECT count(*) FROM l a, l b;

-- case: errors
-- set: spark.sql.ansi.enabled = true
-- The first match settles a row, before the divisor of zero is reached.
SELECT /*+ BROADCAST(n) */ * FROM l SEMI JOIN range(1, -1, -1, 1) n ON k / id > 0;
-- error: DIVIDE_BY_ZERO
SELECT * FROM l JOIN r ON l.k / r.k > 0;

-- case: a large side is not gathered
-- set: spark.sql.files.maxPartitionBytes = 10k
-- fallback: too large for one task
SELECT /*+ BROADCAST(l) */ * FROM l ANTI JOIN range(10000) ON k > id + 3;
