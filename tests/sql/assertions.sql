CREATE TABLE t USING parquet AS SELECT /*+ COALESCE(1) */ id, string(id % 3) s FROM range(5000) UNION ALL VALUES (NULL, NULL);

-- case: only a row that reaches an error raises it
SELECT id, assert_true(id < 5000 OR id IS NULL), IF(id < 0, raise_error(concat('bad ', s)), s), CASE WHEN s = '3' THEN raise_error('three') ELSE 1 END,
  coalesce(id, -1, raise_error(s)) FROM t;
-- error: USER_RAISED_EXCEPTION
SELECT assert_true(id < 5000) FROM t;
-- error: USER_RAISED_EXCEPTION
SELECT sum(IF(id = 4999, raise_error(concat('bad ', s)), id)) FROM t;
-- error: USER_RAISED_EXCEPTION
SELECT id FROM t WHERE CASE WHEN s = '2' THEN raise_error('two') ELSE s END = '1';
