-- matrix: spark.sql.adaptive.enabled = true, false
CREATE TABLE t USING parquet AS
  SELECT id, CAST(id % 7 AS int) AS k, IF(id % 5 = 0, NULL, concat('text number ', id % 11)) AS s FROM range(0, 5000, 1, 3);

-- case: limits
SELECT * FROM t LIMIT 3;
SELECT * FROM t WHERE k = 2 LIMIT 100000;
SELECT * FROM t ORDER BY id DESC LIMIT 5;
SELECT s, id + 1 FROM t ORDER BY s NULLS LAST, id DESC LIMIT 20 OFFSET 15;
SELECT * FROM t ORDER BY id OFFSET 4990;
SELECT * FROM t ORDER BY id LIMIT 5 OFFSET 6000;
SELECT count(*) FROM (SELECT * FROM t LIMIT 2500);
SELECT count(*) FROM (SELECT * FROM t LIMIT 2500 OFFSET 3000);
SELECT sum(id) FROM (SELECT * FROM t ORDER BY k, id LIMIT 10);
SELECT k, count(*) AS n FROM t GROUP BY k ORDER BY n, k LIMIT 3;

-- case: sorts
SELECT * FROM t ORDER BY s DESC NULLS FIRST, k, id;
SELECT k, max(id) FROM t GROUP BY k ORDER BY 2;
SELECT * FROM t WHERE id * 2 < 0 ORDER BY s;

-- case: unions
SELECT id, s FROM t WHERE k = 1 UNION ALL SELECT k, 'x' FROM t WHERE id < 9 UNION ALL VALUES (-1, NULL);
SELECT k FROM t UNION SELECT id FROM t WHERE id < 20;
-- Both sides are partitioned by k, so Spark plans no shuffle above the union.
SELECT k, sum(n) FROM (SELECT k, count(*) AS n FROM t GROUP BY k UNION ALL SELECT k, max(id) FROM t GROUP BY k) GROUP BY k;
SELECT sum(id) FROM ((SELECT id FROM t ORDER BY id LIMIT 3) UNION ALL (SELECT id FROM t ORDER BY id DESC LIMIT 2));

-- case: scalar subqueries
SELECT * FROM t WHERE id > (SELECT max(id) - 3 FROM t);
SELECT id, (SELECT max(s) FROM t), (SELECT id FROM t WHERE id < 0) FROM t WHERE id < 3;
SELECT k FROM t GROUP BY k HAVING count(*) > (SELECT count(*) / 7 FROM t WHERE id > (SELECT min(id) FROM t));
-- error: SCALAR_SUBQUERY_TOO_MANY_ROWS
SELECT * FROM t WHERE id = (SELECT id FROM t WHERE k = 1);

-- case: no partitions
CREATE TABLE p (id bigint, k int) USING parquet PARTITIONED BY (k);
SELECT count(*) FROM p;
SELECT k, count(*) FROM p GROUP BY k UNION ALL SELECT k, id FROM t WHERE id = 1 ORDER BY 2;
SELECT count(*) FROM (SELECT * FROM p ORDER BY id LIMIT 2);
SELECT t.id FROM t LEFT JOIN p USING (id) WHERE t.id < 3;
SELECT id FROM p UNION ALL SELECT id FROM t WHERE id < 3;

-- case: fallbacks
-- fallback: Window runs on Spark: the operator is not supported
SELECT k, n FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY id) AS n FROM t) ORDER BY n DESC, k LIMIT 9;
-- fallback: type ARRAY<BIGINT> is not supported
SELECT array(id) AS a, k FROM t WHERE id < 9 ORDER BY a;
-- fallback: type STRING COLLATE UTF8_LCASE is not supported
SELECT count(*) FROM t GROUP BY s COLLATE UTF8_LCASE;
-- fallback: it does not feed a hash join
SELECT a.id, b.id FROM t a JOIN t b ON a.id < b.id WHERE a.id < 5 AND b.id < 5;
-- fallback: the query asks which file each row is from
SELECT input_file_name(), id FROM t WHERE k = 1;
-- fallback: Filter runs on Spark: its input is not native
SELECT id FROM range(10) WHERE id % 3 = 1;
