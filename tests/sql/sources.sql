-- Native operators above the sources that Spark reads.
CREATE TEMP VIEW source AS SELECT id, int(id % 13) k, IF(id % 7 = 0, NULL, concat('a longer text, ', id % 50)) s,
  CAST(id / 7 AS DECIMAL(9, 2)) m, date_add(DATE'2020-01-01', int(id % 400)) d FROM range(0, 9000, 1, 2);

-- case: files
CREATE TABLE c USING csv AS SELECT * FROM source;
CREATE TABLE j USING json AS SELECT *, named_struct('k', k, 'items', array(s, 'x')) nested FROM source;
CREATE TABLE o USING orc AS SELECT *, map(k, m) lookup FROM source;
-- fallback: Scan csv
SELECT /*+ MERGE(j), BROADCAST(o) */ c.s, j.nested, max(o.d), sum(lookup[3]), rank() OVER (ORDER BY c.s, j.nested)
  FROM c JOIN j USING (id) JOIN o ON c.id = o.id * 2 WHERE c.m > 100 GROUP BY 1, 2;

-- case: columns
-- set: spark.sql.orc.columnarReaderBatchSize = 4400
CREATE TABLE o USING orc PARTITIONED BY (p) AS SELECT *, nullif(k, 3) > 5 b, tinyint(k) t, smallint(-k) h, float(m) f, double(m) g,
  CAST(m AS DECIMAL(18, 5)) w, binary(s) y, timestamp(d) z, nullif(id DIV 4500, 1) p FROM source;
-- fallback: Scan orc
SELECT * FROM o WHERE id % 3 > 0 ORDER BY id;
-- fallback: Scan orc
SELECT count(*) FROM o;

-- case: cached tables
CACHE TABLE cached AS SELECT * FROM source;
-- fallback: Scan In-memory table
SELECT s, count(DISTINCT d), sum(m) FROM cached WHERE k > 2 GROUP BY s ORDER BY s;
-- fallback: Scan In-memory table
SELECT k, sum(id) FROM cached WHERE k > 2 GROUP BY k;
UNCACHE TABLE cached;
