CREATE TABLE made USING parquet AS SELECT int(id) id, nullif(pmod(hash(id), 7), 6) n, concat('a string that is not short ', string(id % 5)) s,
  if(id % 13 = 0, NULL, transform(array_repeat(0, pmod(hash(id, 1), 7) + if(id = 77, 5000, 0)), (e, i) -> nullif(pmod(hash(id, i), 9), 8))) a,
  if(id % 17 = 0, NULL, transform(array_repeat(0, pmod(hash(id, 2), 5)), (e, i) -> nullif(pmod(hash(i, id), 9), 8))) b
  FROM range(0, 1500, 1, 1);
CREATE TEMP VIEW t AS SELECT * FROM made WHERE (id + 1) % 7 > 0 UNION ALL SELECT /*+ REPARTITION(1) */ * FROM made;

-- case: values
-- matrix: spark.sql.ansi.enabled = true, false
SELECT id, transform(a, x -> x + n), transform(a, (x, i) -> (i, s, x)), transform(b, x -> 1), transform(b, x -> NULL), transform(b, x -> b),
  transform(array(1, 2), x -> x * n), filter(a, x -> x > n), filter(a, (x, i) -> i % 2 = 0), filter(b, x -> n IS NULL), exists(a, x -> x = n),
  forall(a, x -> x <> n), zip_with(a, b, (x, y) -> coalesce(x, n) * y), aggregate(a, 0L, (sum, x) -> sum + coalesce(x, n)),
  aggregate(b, s, (text, x) -> concat(text, string(x)), text -> (text, id)), reduce(b, array(n), (seen, x) -> array_union(array(x), seen)),
  aggregate(b, named_struct('sum', 0D, 'count', 0), (r, x) -> named_struct('sum', r.sum + x, 'count', r.count + 1), r -> try_divide(r.sum, r.count)),
  aggregate(a, CAST(n AS DECIMAL(30, 2)), (most, x) -> greatest(most, x)) FROM t;
SELECT id, transform(b, x -> filter(a, y -> y < x + n)), transform(a, x -> size(filter(b, y -> exists(b, z -> z + y = x)))),
  filter(b, x -> array_contains(a, x)), transform(a, x -> transform(b, y -> (x, y, s))), hash(transform(b, x -> sequence(0, x))),
  aggregate(b, 0, (sum, x) -> sum + aggregate(b, x, (inner, y) -> inner + y * n)), transform(a, x -> get(a, x)),
  filter(sequence(1, 30), x -> x % 10 = n) FROM t WHERE exists(b, x -> x > 2) OR forall(a, x -> x > 0);

-- case: dictionaries
CREATE TABLE words USING parquet AS SELECT id, s, int(id % 3) * 1000000 c, array(s, 'fig', s) a, map(s, s, 'fig', 'pear') m FROM made;
SELECT id, transform(a, x -> length(x)), transform(a, x -> concat(x, '!')), exists(array('0', '3'), x -> endswith(s, x)), m[s], m['fig'],
  size(filter(array(1, 2), x -> x * c > 1000000)), if(c = 0, size(sequence(0, c)), -1), size(array_repeat(nullif(s, 'a string that is not short 1'), 2)),
  aggregate(a, s, (most, x) -> greatest(most, substring(x, 3))), aggregate(array(1, 2), 0, (sum, x) -> sum + x * length(s)) FROM words;
SELECT id FROM words WHERE exists(a, x -> x LIKE '%4') AND array_contains(map_keys(m), s) AND size(a) > 1;
SELECT id, k, e FROM words LATERAL VIEW explode(m) AS k, v LATERAL VIEW explode(a) AS e WHERE e > v AND (id + 1) % 7 > 0;

-- case: two-valued exists
-- set: spark.sql.legacy.followThreeValuedLogicInArrayExists = false
SELECT id, exists(a, x -> x = n) FROM t;

-- case: only elements that Spark reaches can fail
-- set: spark.sql.ansi.enabled = true
SELECT id, exists(concat(array_remove(a, 0), array(9, 0, 0)), x -> 9 DIV x = 1), forall(concat(array(9), a), x -> 8 DIV x > 0),
  if(array_position(a, 0) = 0, transform(a, x -> 8 DIV x), NULL), transform(a, x -> if(x = 0, NULL, 8 DIV x)),
  coalesce(array_position(b, 0) > 0, true) OR aggregate(b, 1L, (total, x) -> total DIV x) = 0, aggregate(if(n = 0, NULL, b), 8 DIV n, (total, x) -> total, total -> total DIV n),
  exists(array(1, 0), x -> forall(b, y -> coalesce(y, 0) DIV x >= 0) IS NOT false) FROM t;
SELECT transform(b, x -> 8 DIV (id - 2)) FROM made LIMIT 2;
-- error: DIVIDE_BY_ZERO
SELECT exists(a, x -> 8 DIV x = 1) FROM t;
-- The earliest row's error stands, whichever column or element it is in.
-- error: ARITHMETIC_OVERFLOW
SELECT 1 DIV (id - 900), transform(array(0, 1, 2), x -> 2147483647 - 800 + id * x) FROM made;
-- error: DIVIDE_BY_ZERO
SELECT 1 DIV (id - 300), filter(array(0, 1, 2), x -> 2147483647 - 800 + id * x > 0) FROM made;
-- error: INVALID_ARRAY_INDEX
SELECT aggregate(array(0, 1, 2), 0L, (total, x) -> if(x = 0, 1 DIV (id - 900), array(1, 2)[if(id = 800, x, 0)])) FROM made;

-- case: bodies that Spark evaluates
-- bridged: to_csv
SELECT id, transform(b, x -> concat(to_csv(struct(x, n)), s)), exists(b, x -> to_csv(struct(x, transform(b, y -> y + x))) > '5') FROM t;
-- bridged: to_csv
SELECT id, exists(array(n, 7, 8), x -> to_csv(struct(7 DIV (8 - x))) = '7'),
  exists(array(2D, double('NaN'), 3D, 1D), x -> map_from_arrays(array(x, 1D), array(id, 0))[3D] = id) FROM t WHERE id < 20;
-- declines: inside a lambda, Spark's sort keeps the order of the zeros
SELECT id, transform(b, x -> sort_array(array(0D, if(x = 1, -0.0D, 1D)))) FROM t;

-- case: normalised keys
CREATE TEMP VIEW u AS SELECT id, array(array(get(array(0D, -0.0D, double('NaN'), 1D), int(id % 5)))) k FROM range(10);
SELECT min(id), count(*) FROM u GROUP BY k, array(struct(k));
SELECT x.id, y.id, count(*) OVER (PARTITION BY x.k) FROM u x JOIN u y ON x.k = y.k;

-- case: constants
-- set: spark.sql.optimizer.excludedRules = org.apache.spark.sql.catalyst.optimizer.ConstantFolding
-- set: spark.sql.ansi.enabled = true
SELECT array(), map(), array(NULL, NULL), array_repeat(NULL, 2), array_repeat(array(1), 0), sequence(5, 1), array_append(array(1), NULL),
  array_distinct(array(NULL, NULL)), sort_array(array(NULL, NULL)), array_max(array(NULL)), flatten(array(array(), array())), map(1, 'a')[1],
  transform(array(1, 2), x -> x + 1), filter(array(), x -> true), exists(array(1, 0), x -> 1 DIV x = 1), forall(array(1, NULL), x -> x > 0),
  aggregate(array(1, 2), 0, (sum, x) -> sum + x, sum -> array(sum)), zip_with(array(1), array(), (x, y) -> x), str_to_map('a:1'),
  map_zip_with(map(1, 2), map(2, 3), (k, v, w) -> v), array_join(array('a', NULL), ',', '?'), element_at(array(array(1)), 1),
  if(id < 0, transform(array(0), x -> 1 DIV x), NULL), if(id < 0, sequence(1, 2, -1), NULL), if(id < 0, array(1)[5], 0) FROM range(0, 3, 1, 1);
SELECT if(id = 2, transform(array(0), x -> 1 DIV x), NULL) FROM range(0, 3, 1, 1) LIMIT 2;
-- error: DIVIDE_BY_ZERO
SELECT if(id = 2, aggregate(array(0), 1L, (total, x) -> total DIV x), NULL) FROM range(0, 3, 1, 1);
