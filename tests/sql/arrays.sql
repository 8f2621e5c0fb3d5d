-- case: every type
-- Random arrays over a few values of each type, from a scan under a selection and from a shuffle.
-- set: ints = array(0, 1, -1, 7, 2147483647, -2147483648, 256, 3)
-- set: flags = array(true, false, true, false, true)
-- set: doubles = array(0D, -0.0D, double('NaN'), 1.5D, double('Infinity'), -2D, double('-Infinity'), 1e-300D)
-- set: floats = array(0F, -0.0F, float('NaN'), 1.5F, float('Infinity'), -2F)
-- set: decimals = array(0, 1.5, -1.5, 123456789012345678901234567.89, -123456789012345678901234567.89, 99999999999, 0.01)
-- set: cents = array(0.00, 1.50, -1.50, 9999.99)
-- set: strings = array('', 'a', 'a\0', 'é', 'a string that is not short', 'a string that is not shore', 'B', 'twelve bytes')
-- set: structs = array((0D, 'a'), (-0.0D, 'a'), (NULL, 'a'), (1D, NULL), (NULL, NULL), (double('NaN'), 'a string that is not short'))
-- set: lists = array(array(), array(array()), array(NULL), array(array(1Y, NULL), array(2Y)), array(array(1Y)), array(array(1Y), NULL))
-- matrix: values = ${ints}, ${flags}, ${doubles}, ${floats}, ${decimals}, ${cents}, ${strings}, ${structs}, ${lists}
CREATE TABLE made USING parquet AS SELECT int(id) id, get(${values}, pmod(hash(id), 9)) x, pmod(hash(id, 0), 17) - 8 n,
  if(id % 13 = 0, NULL, transform(array_repeat(0, pmod(hash(id, 1), 7) + if(id % 50 = 7, 60, 0)), (e, i) -> get(${values}, pmod(hash(id, i), 9)))) a,
  if(id % 17 = 0, NULL, transform(array_repeat(0, pmod(hash(id, 2), 5)), (e, i) -> get(${values}, pmod(hash(i, id), 9)))) b
  FROM range(0, 300, 1, 1);
CREATE TEMP VIEW t AS SELECT * FROM made WHERE (id + 1) % 7 > 0 UNION ALL SELECT /*+ REPARTITION(1) */ * FROM made;
SELECT id, size(a), get(a, n), try_element_at(a, nullif(n, 0)), try_element_at(b, -1), array_contains(a, x), array_position(a, x),
  array_remove(a, x), array_min(a), array_max(a), array_distinct(a), array_union(a, b), array_intersect(a, b), array_except(a, b),
  arrays_overlap(a, b), sort_array(a), sort_array(a, false), array_sort(a), array_contains(${values}, x), array_except(${values}, b) FROM t;
SELECT id, array(x, NULL, get(a, 0)), concat(a, b, a), reverse(a), flatten(array(a, b)), slice(a, nullif(n, 0), id % 4), arrays_zip(a, b),
  array_append(a, x), array_prepend(a, x), array_insert(a, nullif(n, 0), x), array_repeat(x, n), array_repeat(b, 2), array_compact(a),
  reverse(slice(a, 2, 1)), array_union(slice(a, -1, 1), b), arrays_zip(b, a).a, hash(concat(b, ${values})) FROM t;

-- case: indexes
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TEMP VIEW t AS SELECT /*+ REPARTITION(1) */ * FROM VALUES
  (1, array(40, NULL, 50), 2), (2, array(), 0), (3, NULL, 5), (4, array(60), 3), (5, array(7, 8), -2), (6, array(1), NULL) AS v(id, a, i);
SELECT id, size(a), cardinality(a), array_size(a), if(i BETWEEN 0 AND size(a) - 1, a[i], -1), if(id = 1, a[i + 4294967294L], 0),
  CASE WHEN i <> 0 AND abs(i) <= size(a) THEN element_at(a, i) END, size(array(array(), array(NULL))[id % 2]) FROM t;
-- ansi-error: INVALID_ARRAY_INDEX
SELECT a[i], a[tinyint(1)] FROM t;
-- ansi-error: INVALID_ARRAY_INDEX_IN_ELEMENT_AT
SELECT element_at(a, i) FROM t WHERE id <> 2;
-- error: INVALID_INDEX_OF_ZERO
SELECT try_element_at(a, i) FROM t;

-- case: bad arguments
CREATE TEMP VIEW t AS SELECT array(int(id)) a, int(id) i FROM range(0, 3, 1, 1);
-- error: INVALID_PARAMETER_VALUE.START
SELECT slice(a, i, 1) FROM t;
-- error: INVALID_PARAMETER_VALUE.LENGTH
SELECT slice(a, 1, 1 - i) FROM t;
-- error: INVALID_INDEX_OF_ZERO
SELECT array_insert(a, i, 1) FROM t;
-- error: COLLECTION_SIZE_LIMIT_EXCEEDED
SELECT sequence(0L, i * 3000000000L) FROM t;
SELECT if(i = 0, array_repeat(a, i * 100000000), NULL), if(i = 0, sequence(0, i * 100000000), NULL),
  if(i = 0, array_insert(a, 1 + i * 100000000, 1), NULL), if(i > 0, slice(a, i, i), a), if(i > 1, sequence(1, 5, i - 1), NULL) FROM t;

-- case: sequences, text and sorting without nulls
-- set: spark.sql.legacy.negativeIndexInArrayInsert = true
CREATE TEMP VIEW t AS SELECT int(id) i, nullif(int(id) % 5, 3) n, DATE '1582-10-01' + int(id) d FROM range(-6, 7, 1, 1);
SELECT sequence(i, n), sequence(tinyint(i), 127Y, 50Y), sequence(smallint(n), -32768S, -9000S), sequence(i, i, 0),
  sequence(9223372036854775800L + i, 9223372036854775807L, 3L), sequence(d, DATE '1582-10-03'), sequence(d, d + 20, INTERVAL 7 DAYS),
  sequence(d, d - 3, INTERVAL -1 DAY), array_insert(array(i, n), nullif(i, 0), 9), array_sort(array(i, -i, 2)), sort_array(array(double(i), 1D)) FROM t;
SELECT array_join(array(string(n), '', NULL, 'a string that is not short', string(i)), string(nullif(i, 2))), array_join(array_repeat(string(n), i), ''),
  array_join(if(i = 1, NULL, array(NULL, string(n), 'é')), ', ', string(nullif(i, 4))) FROM t;
-- declines: Java sorts primitive doubles with -0.0 first
SELECT sort_array(array(0D, double(i) * 0D, double('NaN'), -1D)), sort_array(array(0D, double(i) * 0D), false) FROM t;
-- bridged: array_join
SELECT array_join(array(string(i)), ',', string(n)) FROM t;
-- bridged: array_sort
SELECT array_sort(array(i, 0), (x, y) -> y - x) FROM t;

-- case: long arrays
CREATE TEMP VIEW t AS SELECT transform(sequence(1, 50000 * int(id) + 1), i -> pmod(hash(i), 70000)) a, sequence(1, 60000 + int(id), 3) b FROM range(0, 3, 1, 1);
SELECT hash(array_distinct(a)), hash(array_union(a, b)), hash(array_intersect(a, b)), hash(array_except(a, b)), hash(sort_array(a, false)),
  arrays_overlap(a, b), array_position(a, 69999), hash(flatten(array(b, a))), array_contains((SELECT b FROM t WHERE size(a) = 1), size(a) - 1) FROM t;

-- case: casts
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TEMP VIEW t AS SELECT /*+ REPARTITION(1) */ * FROM VALUES
  (1, array(1, NULL, 300), map(1, array(1.5D, NULL), 2, NULL), array((1, 2.5), NULL, (NULL, 300.5))),
  (2, array(), map(), array()), (3, NULL, NULL, NULL), (4, array(-128), map(4, array(1e10D)), array((5, NULL))) AS v(id, a, m, s);
SELECT CAST(a AS ARRAY<DECIMAL(25, 2)>), CAST(a AS ARRAY<STRING>), try_cast(a AS ARRAY<TINYINT>), CAST(m AS MAP<BIGINT, ARRAY<FLOAT>>),
  try_cast(m AS MAP<BIGINT, ARRAY<INT>>), CAST(s AS ARRAY<STRUCT<x: DOUBLE, y: INT>>), try_cast(s AS ARRAY<STRUCT<x: INT, y: TINYINT>>),
  concat(a, array(1L)), if(id > 1, CAST(a AS ARRAY<TINYINT>), array()), CAST(array_repeat(NULL, id) AS ARRAY<DATE>) FROM t;
SELECT CAST(CAST(a AS ARRAY<TIMESTAMP>) AS ARRAY<DATE>), CAST(CAST(m AS MAP<STRING, ARRAY<STRING>>) AS MAP<STRING, ARRAY<DOUBLE>>),
  try_cast(array(string(id), 'x', '1e3') AS ARRAY<INT>) FROM t;
-- ansi-error: CAST_INVALID_INPUT
SELECT CAST(array(string(id), 'x') AS ARRAY<INT>) FROM t;
-- ansi-error: CAST_OVERFLOW
SELECT CAST(a AS ARRAY<TINYINT>), CAST(m AS MAP<INT, ARRAY<INT>>) FROM t;
