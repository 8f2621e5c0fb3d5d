CREATE TEMP VIEW valid AS SELECT * FROM VALUES ('{"a":1,"b":"x"}'), (' { "a" : [ 1 , { "b" : null } , "s" ] , "b" : { } } tail'), ('{}'),
  ('[]'), ('[1,[2,[3]],null,"x"]'), ('[{"a":1},{"a":[2,3]},{"b":4},{"a":null}]'), ('{"a":[[1,2],[3],[]]}'), ('{"a":[[]]}'),
  ('{"a":[{"b":[1,2]},{"b":["x"]}]}'), ('{"a":{"b":{"c":true}},"a b":false}'), (r'{"a":"q\"\\\/\b\f\n\r\t\u0001\u00e5\ud83d\ude00"}'),
  (r'{"a":["\u001f\/å😀\u007f"],"\u0062":"escaped key"}'), ('{"a":["😀","日本"],"é":1}'), ('{"a":"a string beyond twelve bytes","b":""}'),
  ('{"a":-0,"b":-0.0}'), ('{"a":1.500,"b":4e2}'), ('{"a":[0.001,0.0001,1234567.0,12345678.9,2E-9,0e0]}'), ('{"a":0.00731942658811734}'),
  ('{"a":123456789012345678901234567890}'), ('"text"'), ('12'), ('1.50 x'), ('true'), ('null'), (''), (' \n'), (NULL) AS v(j);
CREATE TEMP VIEW malformed AS SELECT * FROM VALUES ('{"a":1,"b":}'), ('{"a":1'), ('{"a":"x'), ('{"a":"x}'), ('{"a":1,}'), ('{"a" 1}'), ('{a:1}'),
  ('{"a":1 "b":2}'), ('{"a":007}'), ('{"a":1.}'), ('{"a":.5}'), ('{"a":-}'), ('{"a":1e}'), ('{"a":tru}'), ('{"a":truex}'), ('{"a":1]'),
  ('{"b":"x","a":["y'), ('{"b":"x","a":{"b'), ('[1,]'), ('[,1]'), ('[1 2]'), ('{/**/"a":1}'), ('plain text'), ('N/A'), ('2024-01-01'),
  ('}'), ('\uFEFF{"a":1}'), ('{"a":\u000C1}') AS v(j);
CREATE TEMP VIEW lenient AS SELECT * FROM VALUES ("{'a':'x'}"), ('{"a":"\\\'"}'), ('{"a":NaN,"b":1}'), ('{"a":-Infinity}'), ('{"a":+1}'),
  (r'{"a":"\ud83d","b":1}'), (r'{"a":["\ude00"]}'), (string(X'7B2261223A22FF227D')), ('{"a":1e500}'), ('true,'),
  ('{"a":' || repeat('[', 70) || repeat(']', 70) || '}'), ('{"a":' || repeat('1', 1200) || '}') AS v(j);

-- case: paths
CREATE TABLE t USING parquet AS SELECT * FROM valid UNION ALL SELECT * FROM malformed UNION ALL VALUES ('{"a":"two\nlines","b":["\t"]}'),
  ('{"a":null,"a":2,"a":3}'), ('{"a":{"c":1},"a":{"b":2}}'), ('{"a":[],"a":[[1]]}'), ('{"b":"x","a":{"b":'),
  (r'{"b":"\q","a":1}'), (r'{"b":"\u12","a":1}');
CREATE TABLE p USING parquet AS SELECT * FROM t, VALUES ('$'), ('$.a'), ('$.b'), ("$['a b']"), ('$.a b'), ('$.é'), ('$.a.b'), ('$.a.b.c'),
  ('$[0]'), ('$[2]'), ('$[9]'), ('$[1][1][0]'), ('$.a[1].b'), ('$[*]'), ('$[*].a'), ('$.a[*]'), ('$.a[*].b'), ('$.a[*][*]'), ('$.a[0][*]'),
  ('$.a[*].b[*]'), ('$.a[*][0]'), ('$[*][*][*]'), ('$[*].a[*]'), ('$.*'), ("$['*']"), ('$..a'), ('a'), (''), ('$.'), ('$[-1]'), ('$[0'), (NULL) AS v(path);
SELECT j, path, get_json_object(j, path) FROM p;
SELECT j, get_json_object(j, '$.a'), get_json_object(j, (SELECT max(path) FROM p WHERE path < '$.c')), json_array_length(j),
  json_object_keys(j), json_array_length(get_json_object(j, '$.a')) FROM t;
SELECT j, json_tuple(j, 'b', 'a', 'none', 'a') FROM t;
SELECT j FROM t WHERE get_json_object(j, '$.a') = '1';
CREATE TABLE odd USING parquet AS SELECT * FROM lenient UNION ALL VALUES ('{"a":[1]}');
-- declines: Jackson's extensions, and spaces in paths
SELECT j, get_json_object(j, '$.a'), get_json_object(j, '$.b'), get_json_object(j, '$. a[ 0] '), json_array_length(j), json_object_keys(j),
  json_tuple(j, 'a', 'b') FROM odd;

-- case: from_json of any text
CREATE TABLE t USING parquet AS SELECT * FROM valid UNION ALL SELECT * FROM malformed;
SELECT j, from_json(j, 'a STRING, b STRING'), from_json(j, 'b INT, a BIGINT, `é` BOOLEAN'), from_json(j, 'a STRUCT<b: STRUCT<c: BOOLEAN>>'),
  from_json(j, 'MAP<STRING, STRING>'), from_json(j, 'ARRAY<STRING>'), from_json(j, 'a ARRAY<STRING>, b MAP<STRING, STRING>').a FROM t;
CREATE TABLE odd USING parquet AS SELECT * FROM t UNION ALL SELECT * FROM lenient UNION ALL VALUES ('{"a":1,"a":2}'), ('{"a":[1,"x",3],"b":2}'),
  ('{"b":1,"a":{"b":1 2}}'), (r'{"b":1,"a":"\q"}'), ('{"b":1,"a":"two\nlines"}'), ('{"b":1,"a":[{"b":1}'), ('{"b":1,"a":{"b":');
-- declines: Jackson's extensions, repeated fields and partial results
SELECT j, from_json(j, 'a STRING, b INT'), from_json(j, 'a ARRAY<INT>, b INT'), from_json(j, 'a STRUCT<b: INT>, b INT'), from_json(j, 'a DOUBLE'),
  from_json(j, 'MAP<STRING, INT>'), from_json(j, 'ARRAY<STRUCT<a: INT>>') FROM odd;
SELECT from_json(j, 'a INT, b STRING', map('mode', 'FAILFAST')) FROM t WHERE j IN ('{"a":1,"b":"x"}', '{}', '');
-- error: MALFORMED_RECORD_IN_PARSING
SELECT from_json(j, 'a INT, b INT', map('mode', 'FAILFAST')) FROM t WHERE j = '{"a":1,"b":"x"}';
-- error: MALFORMED_RECORD_IN_PARSING
SELECT from_json(j, 'a INT', map('mode', 'FAILFAST')) FROM t WHERE j = '{"a":1';
-- bridged: from_json
SELECT from_json(j, 'a INT, _corrupt_record STRING'), from_json(j, 'a INT', map('allowComments', 'true')) FROM t;

-- case: from_json of each type
CREATE TABLE t USING parquet AS SELECT '{"v":' || v || '}' j FROM VALUES ('0'), ('-1'), ('127'), ('128'), ('255'), ('256'), ('-128'), ('-129'),
  ('32768'), ('2147483647'), ('-2147483649'), ('16777217'), ('9223372036854775807'), ('-9223372036854775808'), ('9223372036854775808'),
  ('123456789012345678901234567890'), ('1.0'), ('-0.0'), ('2.555'), ('-2.555'), ('999.995'), ('0.004'), ('1e1'), ('1.5E-7'), ('1e39'), ('1e-40'), ('0.1'),
  ('1.000000178813934215149572537484'), ('true'), ('false'), ('null'), ('"5"'), ('"-2.555"'), ('""'), ('[1]'), ('{"v":1}') AS v(v);
SELECT j, from_json(j, 'v BOOLEAN'), from_json(j, 'v TINYINT'), from_json(j, 'v SMALLINT'), from_json(j, 'v INT'), from_json(j, 'v BIGINT'),
  from_json(j, 'v FLOAT'), from_json(j, 'v DOUBLE'), from_json(j, 'v DECIMAL(5,2)'), from_json(j, 'v DECIMAL(38,10)'), from_json(j, 'V INT') FROM t;

-- case: times
-- set: spark.sql.session.timeZone = America/St_Johns
CREATE TABLE t USING parquet AS SELECT '{"v":' || v || '}' j, v LIKE '%Z"' OR v LIKE '%+%' has_zone FROM VALUES ('"2024-02-29"'), ('"2024-7"'),
  ('"2024-03-10 02:30:00"'), ('"2024-11-03T01:30:00.123456"'), ('"2024-01-01T00:00:00Z"'), ('"1969-12-31T23:59:59.999+05:30"'), ('1900000000'),
  ('-1'), ('1.5'), ('""'), ('true') AS v(v);
SELECT j, from_json(j, 'v DATE'), from_json(j, 'v TIMESTAMP'), to_json(from_json(j, 'v TIMESTAMP')), to_json(from_json(j, 'v DATE')) FROM t;
SELECT j, from_json(j, 'v TIMESTAMP_NTZ'), to_json(from_json(j, 'v TIMESTAMP_NTZ')) FROM t WHERE NOT has_zone;
CREATE TABLE odd USING parquet AS SELECT '{"v":"' || v || '"}' j FROM VALUES ('soon'), ('17000'), ('2023-02-30'), ('2024-01-01T00:00:00Z'),
  ('2024-01-01 00:00:00 Europe/Paris'), ('1800-01-01'), ('12345-01-01'), ('0000-01-01') AS v(v);
-- declines: older parsers, named zones, and years and offsets that are written otherwise
SELECT j, to_json(from_json(j, 'v DATE')), to_json(from_json(j, 'v TIMESTAMP')), to_json(from_json(j, 'v TIMESTAMP_NTZ')) FROM odd;

-- case: to_json and back
-- matrix: spark.sql.jsonGenerator.ignoreNullFields = true, false
CREATE TEMP VIEW random AS SELECT /*+ REPARTITION(2) */ named_struct(
  'id', id, 'a"b', IF(id % 3 = 0, NULL, hash(id) > 0), 'd', cast(hash(id, 1) / pow(10, id % 19) AS DECIMAL(30,12)),
  'price', hash(id, 2) / 700, 'f', float(hash(id, 3) % 1000 / 10), 'small', tinyint(id % 100),
  's', elt(int(id % 6) + 1, '', 'plain', 'q"\\/\n\u0001\u007F', 'é日😀', NULL, repeat('long ', 9)),
  'list', IF(id % 7 = 0, NULL, transform(sequence(0, id % 4), i -> IF(i = 2, NULL, named_struct('n', hash(id, i), 'm', array_repeat(i, int(i)))))),
  'map', map_from_arrays(slice(array('k', 'é\t', ''), 1, int(id % 4)), slice(array(id, NULL, -id), 1, int(id % 4)))) v FROM range(5000);
CREATE TABLE texts USING parquet AS SELECT to_json(v) j, to_json(v.list) list FROM random;
CREATE TEMP VIEW parsed AS SELECT j, list, from_json(j, 'map MAP<STRING, BIGINT>, id BIGINT, `a"b` BOOLEAN, d DECIMAL(30,12), price DOUBLE, f FLOAT, '
  'small TINYINT, s STRING, list ARRAY<STRUCT<n: INT, m: ARRAY<INT>>>') v FROM texts;
SELECT v, to_json(v), to_json(v.map), to_json(v.list, map('ignoreNullFields', 'false')), from_json(list, 'ARRAY<STRUCT<m: STRING>>'),
  get_json_object(j, '$.list[*].m[*]'), get_json_object(j, '$.price') FROM parsed;
SELECT to_json(array(v.price, double('NaN'), double('-Inf'), -0.0D)), to_json(map(v.id, v.f)) FROM parsed WHERE v.id < 3;

-- case: random numbers
CREATE TABLE t USING parquet AS SELECT '[' || xxhash64(id) % bigint(pow(10, id % 18 + 1)) || 'e' || (pmod(hash(id), 50) - 35) || ']' j,
  cast(xxhash64(id) % bigint(pow(10, id % 19)) / pow(10, id % 23) AS DECIMAL(38,19)) d FROM range(0, 20000, 1, 2);
-- declines: reals of extreme size
SELECT j, get_json_object(j, '$[0]'), to_json(from_json(j, 'ARRAY<DOUBLE>')), to_json(from_json(j, 'ARRAY<FLOAT>')), to_json(array(d)),
  from_json('{"v":' || substr(j, 2, length(j) - 2) || '}', 'v DECIMAL(12,6)') FROM t;

-- case: random damage
CREATE TEMP VIEW documents AS SELECT id, '{"n":' || id % 50 || ',"s":"x\\n' || id % 7 || '","a":[1,2.5,{"n":3}],"o":{"n":-4,"l":[5,null],"s":"é"},"b":true}' j
  FROM range(0, 6000, 1, 2);
CREATE TABLE t USING parquet AS SELECT left(j, cut) || substr('{}[]",:\\ 0-.en\'', pmod(hash(id, 1), 20) + 1, 1) ||
  IF(id % 5 = 0, '', substr(j, cut + 1 + pmod(hash(id, 2), 3))) j FROM (SELECT *, pmod(hash(id), length(j)) cut FROM documents);
-- declines: some of the damage
SELECT j, get_json_object(j, '$.o'), get_json_object(j, '$.a[*]'), json_object_keys(j), from_json(j, 'n INT, s STRING, b BOOLEAN'),
  from_json(j, 'n INT, a ARRAY<DOUBLE>, o STRUCT<n: INT, l: ARRAY<INT>, s: STRING>'), from_json(j, 'MAP<STRING, STRING>'),
  from_json(j, 'ARRAY<STRUCT<n: INT, o: STRING>>') FROM t;
