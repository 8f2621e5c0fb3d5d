-- case: every type
-- Random maps over a few keys of each type, both as functions make them and as a shuffle delivers them.
-- set: spark.sql.mapKeyDedupPolicy = LAST_WIN
-- set: longs = array(0L, 1L, -1L, 9223372036854775807L, 4294967296L)
-- set: decimals = array(0, 1.5, -1.5, 123456789012345678901234567.89, 99999999999)
-- set: strings = array('', 'a', 'a string that is not short', 'a string that is not shore', 'é')
-- set: structs = array((0D, array('a')), (-0.0D, array('a')), (NULL, array()), (1D, NULL), (double('NaN'), array(NULL)))
-- matrix: keys = ${longs}, ${decimals}, ${strings}, ${structs}
CREATE TABLE parts USING parquet AS SELECT int(id) id, get(${keys}, pmod(hash(id), 6)) k,
  if(id % 13 = 0, NULL, transform(array_repeat(0, pmod(hash(id, 1), 7)), (e, i) -> get(${keys}, pmod(hash(id, i), 5)))) a,
  if(id % 17 = 0, NULL, transform(array_repeat(0, pmod(hash(id, 2), 4)), (e, i) -> get(${keys}, pmod(hash(i, id), 5)))) b
  FROM range(0, 200, 1, 1);
CREATE TEMP VIEW made AS SELECT id, k, map_from_arrays(a, transform(a, (e, i) -> if(i = 2, NULL, array(id, i)))) m,
  map_from_entries(transform(b, (e, i) -> if(id % 19 = i, NULL, (e, array(-i))))) n FROM parts;
CREATE TEMP VIEW t AS SELECT * FROM made UNION ALL SELECT /*+ REPARTITION(1) */ * FROM made;
SELECT id, size(m), m[k], element_at(n, k), try_element_at(m, ${keys}[1]), map_contains_key(m, k), map_keys(m), map_values(n), map_entries(m),
  map_entries(map_concat(m, n, m)), map_entries(map(coalesce(k, ${keys}[0]), m, ${keys}[1], n)), map_from_arrays(${keys}, ${keys})[k],
  map_entries(map_filter(m, (key, v) -> key <> k OR v[1] > 3)), map_entries(transform_values(m, (key, v) -> (key, v[0] + id))),
  map_entries(transform_keys(m, (key, v) -> coalesce(v[1], id) % 3)), map_entries(map_zip_with(m, n, (key, v, w) -> (key = k, v, w))) FROM t;

-- case: bad keys
CREATE TEMP VIEW t AS SELECT /*+ REPARTITION(1) */ * FROM VALUES (1, array('n', 'm'), array(5, NULL)), (2, array('n', 'n'), array(6, 7)),
  (3, array('n', NULL), array(8, 9)), (4, array('p', 'q'), array(1)), (5, NULL, array(1)), (6, array(), array()) AS v(id, k, v);
SELECT if(id IN (2, 3, 4), NULL, map_from_arrays(k, v)), map('a', id, 'b', NULL), map(id, k, 0, k), map_concat(map(id, v), map(0, v)) FROM t;
-- error: DUPLICATED_MAP_KEY
SELECT map_from_arrays(k, v) FROM t WHERE id <> 3 AND id <> 4;
-- error: NULL_MAP_KEY
SELECT map_from_entries(arrays_zip(k, v)) FROM t WHERE id > 2;
-- error: _LEGACY_ERROR_TEMP_2128
SELECT map_from_arrays(k, v) FROM t WHERE id > 3;
-- error: DUPLICATED_MAP_KEY
SELECT map_concat(map(id, 1), map(5, 2)) FROM t;
-- error: NULL_MAP_KEY
SELECT transform_keys(map(id, v), (key, value) -> get(value, 0)) FROM t;

-- case: floats as keys, and maps as keys
-- set: spark.sql.mapKeyDedupPolicy = LAST_WIN
CREATE TEMP VIEW t AS SELECT id, get(array(0D, -0.0D, double('NaN'), 1D), int(id)) d FROM range(0, 4, 1, 1);
-- declines: Spark normalises these keys in some functions
SELECT map_keys(map_from_arrays(array(d, 2D), array(1, 2))), map_entries(map_from_arrays(array(d, 0D), array(1, 2))),
  map_keys(map_concat(map_from_entries(array((d, 1))), map(1D, 2))), map(0D, 1, double('NaN'), 2)[d] FROM t;
SELECT min(id), count(*) FROM t GROUP BY map(id % 2, d * 0D, 1 - id % 2, 0D);

-- case: text
CREATE TEMP VIEW t AS SELECT /*+ REPARTITION(1) */ * FROM VALUES ('a:1,b:2'), (''), (NULL), ('a'), (':'), ('a:,b:c:d,'), ('é:ü,,x::y'),
  ('a key that is not short:a value that is not short||k=>v|| =>'), ('a=>=>b||') AS v(s);
SELECT map_entries(str_to_map(s)), map_entries(str_to_map(s, '\\|\\|', '=>')), str_to_map(s, ';')['a'] FROM t;
-- error: DUPLICATED_MAP_KEY
SELECT str_to_map(concat(s, ',a')) FROM t;
-- declines: Spark replaces invalid UTF-8
SELECT map_entries(str_to_map(concat(s, string(X'FF')))) FROM t;
-- bridged: str_to_map
SELECT str_to_map(s, '[,;]') FROM t;
