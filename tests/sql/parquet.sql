-- case: added columns read as null or as their default
CREATE TABLE t (id INT) USING parquet;
INSERT INTO t VALUES (1), (2);
ALTER TABLE t ADD COLUMNS (note STRING, level INT DEFAULT 6, price DECIMAL(20,2) DEFAULT 1.5, label STRING DEFAULT 'a default of some length');
INSERT INTO t VALUES (3, 'new', NULL, 2, 'x'), (4, NULL, 1, NULL, NULL);
SELECT * FROM t;
SELECT id FROM t WHERE note IS NULL;
SELECT id, label FROM t WHERE level = 6 AND label LIKE 'a def%';
SELECT id FROM t WHERE level < id OR note IS NOT NULL;
SELECT level, count(*) FROM t GROUP BY level;

-- case: columns are matched by name, whatever their order and case
CREATE TABLE written (Id INT, `Größe` BIGINT, `İl` STRING) USING parquet;
INSERT INTO written VALUES (1, 38, 'a'), (2, 44, NULL);
CREATE TABLE reread (`İL` STRING, absent DATE, `GRÖßE` BIGINT, ID BIGINT) USING parquet LOCATION 'written';
SELECT * FROM reread;
SELECT id FROM reread WHERE `größe` > 40;

-- case: flat columns beside nested ones
CREATE TABLE t USING parquet AS
  SELECT array(id, id) list, id, named_struct('a', id, 'b', map(id, 'v')) record, string(id) text FROM range(50);
SELECT text, id FROM t WHERE id > 45;
SELECT count(*) FROM t;
-- fallback: is not supported
SELECT list FROM t;

-- case: partition columns
CREATE TABLE t (id INT, name STRING, day DATE, rate DECIMAL(5,2), at TIMESTAMP) USING parquet PARTITIONED BY (name, day, rate, at);
INSERT INTO t VALUES (1, 'a/b %20', DATE'2020-02-29', 1.5, TIMESTAMP'2020-01-01 01:02:03'), (2, NULL, NULL, NULL, NULL),
  (3, 'a name that is not inline', DATE'1999-12-31', -0.01, TIMESTAMP'1960-01-01 00:00:00'), (4, NULL, NULL, NULL, NULL);
SELECT * FROM t;
SELECT name, count(*) FROM t GROUP BY name;
SELECT id FROM t WHERE name IS NULL AND id > 2;
SELECT id, day FROM t WHERE rate < id - 2 OR id = 2;
SELECT count(*) FROM t WHERE day = DATE'2001-01-01';

-- case: partitions are pruned by a join
-- matrix: spark.sql.adaptive.enabled = true, false
CREATE TABLE facts USING parquet PARTITIONED BY (k) AS SELECT id, id % 5 k FROM range(0, 100, 1, 1);
CREATE TABLE keys USING parquet AS SELECT id k, string(id) name FROM range(5);
SELECT id, name FROM facts JOIN keys USING (k) WHERE name IN ('1', '3');

-- case: a filter that can fail sees only the rows that pass those before it
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t USING parquet AS SELECT int(id % 10) n, id FROM range(0, 20000, 1, 1);
SELECT count(*) FROM t WHERE n <> 0 AND 100 / n > 20;
SELECT count(*) FROM t WHERE id % 10 > 0 AND 100 / n > 20 AND id < 500;
-- ansi-error: DIVIDE_BY_ZERO
SELECT count(*) FROM t WHERE 100 / n > 20;

-- case: few survivors, from a column that outgrows its dictionary
CREATE TABLE t USING parquet OPTIONS ('parquet.dictionary.page.size' '3000', 'parquet.page.row.count.limit' '500') AS
  SELECT id, if(id % 1300 < 600, NULL, concat('a value with number ', if(id < 9000, id % 7, id))) text,
    cast(if(id < 15000, id, id * 1e12) AS DECIMAL(20,0)) amount FROM range(0, 20000, 1, 1);
SELECT * FROM t WHERE id % 97 = 0;
SELECT id, amount FROM t WHERE text IS NULL AND id % 100 = 1;
SELECT count(*), sum(amount) FROM t WHERE text LIKE '%3' OR text IS NULL;

-- case: join keys with nulls, in dictionaries and not
CREATE TABLE probe USING parquet OPTIONS ('parquet.page.row.count.limit' '1000') AS
  SELECT if(id % 7 = 0, NULL, id) sorted, if(id % 5 = 0, NULL, smallint(id % 300)) few, cast(id / 4 AS DECIMAL(12,2)) price FROM range(0, 30000, 1, 1);
CREATE TABLE build USING parquet AS SELECT * FROM VALUES (7L, 5S, 1.25), (8L, 299S, 7000.5), (29999L, -1S, NULL), (NULL, NULL, 0.1) v(a, b, c);
SELECT * FROM probe JOIN build ON sorted = a;
SELECT count(*), sum(sorted) FROM probe JOIN build ON few = b;
SELECT * FROM probe JOIN build ON price = cast(c AS DECIMAL(12,2));
SELECT count(*) FROM probe LEFT JOIN build ON sorted = a;

-- case: an empty table, and an empty file
CREATE TABLE t (id INT) USING parquet;
SELECT count(*), max(id) FROM t;
INSERT INTO t SELECT id FROM range(0);
SELECT * FROM t WHERE id > 0;

-- case: bucketed tables
CREATE TABLE t USING parquet CLUSTERED BY (id) INTO 3 BUCKETS AS SELECT id, id % 4 n FROM range(30);
SELECT n FROM t WHERE n > 2;
-- fallback: bucketed scans
SELECT id, count(*) FROM t GROUP BY id;
