-- Arrays, maps, structs and the types that the engine only carries, through every operator.
CREATE TEMP VIEW t AS SELECT * FROM VALUES
  (1, array(1, NULL, 3), named_struct('n', 1.5D, 's', 'a string that is not short', 'd', 12345678901234567890.12), map('k', array(1Y))),
  (2, array(), named_struct('n', -0.0D, 's', '', 'd', NULL), map()),
  (3, NULL, named_struct('n', double('NaN'), 's', 'a\0', 'd', -1), map('a', NULL, 'b', array(NULL, 2Y))),
  (4, array(1), NULL, NULL),
  (5, array(1, NULL, 3), named_struct('n', 0.0D, 's', '', 'd', NULL), map('k', array(1Y))),
  (6, array(-1, 5), named_struct('n', NULL, 's', 'a', 'd', 0), map('z', array())),
  (7, array(NULL), named_struct('n', double('NaN'), 's', 'a', 'd', 0), map('z', array())) AS v(id, a, s, m);

-- case: operators
-- matrix: spark.sql.autoBroadcastJoinThreshold = -1, 10m
SELECT /*+ REPARTITION(3, a, s) */ * FROM t;
SELECT * FROM t ORDER BY a DESC, s;
SELECT /*+ REPARTITION_BY_RANGE(3, s) */ * FROM t;
SELECT a, count(*), count(s) FROM t GROUP BY a;
SELECT id, first(m), last(s) FROM t GROUP BY id;
SELECT x.id, y.* FROM t x LEFT JOIN t y ON x.a = y.a AND x.id < y.id;
SELECT id, lag(m) OVER w, rank() OVER w FROM t WINDOW w AS (PARTITION BY a ORDER BY s, id);

-- case: expressions
CREATE TEMP VIEW u AS SELECT /*+ REPARTITION(1) */ * FROM t;
SELECT s.n, s.s, s.d, struct(s, a, m, struct(), id), struct(s.d, a).a, hash(a, s), xxhash64(s, a, struct(a, id)) FROM u;
SELECT if(id % 2 = 0, struct(a AS a, id AS id), named_struct('a', array(7), 'id', 0)), coalesce(m, map('x', array(1Y))) FROM u;
SELECT x.id, y.id, x.a < y.a, x.s <= y.s, x.s = y.s, x.a <=> y.a, greatest(x.a, y.a), x.a IN (array(1), array()) FROM u x, u y;
SELECT id, a = (SELECT first(a) FROM u WHERE id = 1) FROM u WHERE s IS NOT NULL;
-- bridged: to_csv
SELECT to_csv(struct(id, s.s)), a FROM u;

-- case: carried types
CREATE TEMP VIEW u AS SELECT /*+ REPARTITION(2) */ * FROM VALUES
  (1, INTERVAL 14 MONTHS, INTERVAL 36 HOURS, make_interval(1, 2, 3), 'a' COLLATE UTF8_LCASE),
  (2, INTERVAL -1 MONTHS, NULL, NULL, 'A' COLLATE UTF8_LCASE),
  (3, NULL, INTERVAL -1 HOURS, make_interval(0, 0, 0, 1), NULL) AS v(id, months, micros, calendar, text);
SELECT *, struct(*), coalesce(text, 'none') FROM u WHERE months IS NULL OR micros > INTERVAL 1 HOUR ORDER BY months;
CREATE TABLE documents USING parquet AS SELECT id, try_parse_json(concat('{"n":', nullif(id, 2), ',"s":"a longer text"}')) v FROM u;
-- fallback: Scan parquet
SELECT /*+ MERGE(d) */ id, v, array(v), first(v) OVER (ORDER BY id), text FROM documents d JOIN u USING (id) ORDER BY id;
SELECT months, max(micros) FROM u GROUP BY months;
-- bridged: equalto
SELECT text = 'A' FROM u;
-- fallback: keys of type STRING COLLATE UTF8_LCASE are not supported
SELECT id FROM u ORDER BY text, id;
