-- matrix: spark.sql.ansi.enabled = true, false

-- case: from integers
CREATE TABLE n USING parquet AS SELECT /*+ COALESCE(1) */ l, try_cast(l AS INT) i, try_cast(l AS TINYINT) t, l > 0 b FROM VALUES
  (0L), (-1L), (127L), (-128L), (128L), (-32769L), (16777217L), (2147483647L), (2147483648L), (9007199254740993L),
  (4611686293305294849L), (9223372036854775807L), (-9223372036854775808L), (NULL) AS v(l);
SELECT l, bigint(i), smallint(t), float(l), double(l), float(i), boolean(l), boolean(t), string(l), string(t), string(b), int(b),
  double(b), CAST(b AS DECIMAL(3,2)), CAST(l AS DECIMAL(38,10)), CAST(i AS DECIMAL(12,2)), CAST(t AS DECIMAL(3,0)),
  try_cast(l AS INT), try_cast(i AS SMALLINT), try_cast(l AS DECIMAL(5,2)), try_cast(b AS DECIMAL(2,2)) FROM n;
-- ansi-error: CAST_OVERFLOW
SELECT l, int(l), smallint(l), tinyint(i) FROM n;
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT l, CAST(l AS DECIMAL(18,0)), CAST(b AS DECIMAL(1,1)) FROM n;
SET spark.sql.ansi.enabled = false;
SELECT binary(l), binary(i), binary(t) FROM n;

-- case: from floats
CREATE TABLE f USING parquet AS SELECT x, float(x) f, double(x) d FROM VALUES ('-0.0'), ('0.99'), ('-1.5'), ('127.9'), ('-128.9'),
  ('300.7'), ('2147483647.5'), ('2147483648'), ('-2147483648.9'), ('9223372036854775807'), ('-9223372036854775808'), ('1e19'),
  ('1e300'), ('1e-300'), ('NaN'), ('-Infinity'), (NULL) AS v(x);
SELECT x, double(f), float(d), boolean(d), boolean(f), try_cast(d AS TINYINT), try_cast(d AS SMALLINT), try_cast(d AS INT),
  try_cast(d AS BIGINT), try_cast(f AS INT), try_cast(f AS BIGINT) FROM f;
-- ansi-error: CAST_OVERFLOW
SELECT x, tinyint(d), smallint(f), int(d), int(f), bigint(d), bigint(f) FROM f;
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT x, CAST(d AS DECIMAL(11,1)), CAST(f AS DECIMAL(35,20)) FROM f;
SELECT x, CAST(d AS DECIMAL(3,2)) FROM f WHERE x IN ('NaN', '-Infinity');
CREATE TABLE ties USING parquet AS SELECT (id - 5000) / 1000D t, pow(2, id % 100 - 55) p, pow(-1.003, id) r FROM range(10000);
SELECT t, CAST(t AS DECIMAL(9,2)), CAST(float(t) AS DECIMAL(9,2)), CAST(p AS DECIMAL(35,20)), CAST(r AS DECIMAL(30,15)),
  CAST(r AS DECIMAL(15,1)) FROM ties;
SELECT CAST(t AS DECIMAL(38,18)), CAST(float(t) AS DECIMAL(38,30)), try_cast(r AS DECIMAL(38,25)) FROM ties;
-- declines: the digits of large whole numbers and of small powers of two depend on the Java version
SELECT try_cast(d AS DECIMAL(38,2)), try_cast(f AS DECIMAL(38,0)), try_cast(d AS DECIMAL(38,38))
  FROM (SELECT d, f FROM f UNION ALL SELECT p * 1e9, float(p) FROM ties UNION ALL SELECT p, float(r * 1e22) FROM ties);

-- case: from decimals
CREATE TABLE d USING parquet AS SELECT x, try_cast(x AS DECIMAL(9,3)) s, try_cast(x AS DECIMAL(18,6)) m,
  try_cast(x AS DECIMAL(38,12)) w FROM VALUES ('0'), ('0.005'), ('-0.005'), ('0.000001'), ('0.000000999'), ('-0.0000001'),
  ('0.000000000001'), ('99.995'), ('-127.999'), ('128.1'), ('16777.217'), ('2147483647.999999'), ('-2147483649'),
  ('9007199254.740993'), ('9223372036854775807.9'), ('-99999999999999999999999999.999999999999'), (NULL) AS v(x);
SELECT x, double(s), double(m), double(w), float(s), float(m), float(w), boolean(w), string(s), string(m), string(w), bigint(m),
  CAST(s AS DECIMAL(38,20)), CAST(m AS DECIMAL(15,2)), CAST(w AS DECIMAL(27,0)), try_cast(w AS STRING), try_cast(s AS TINYINT),
  try_cast(m AS INT), try_cast(w AS BIGINT), try_cast(s AS DECIMAL(4,2)), try_cast(w AS DECIMAL(38,37)) FROM d;
-- ansi-error: CAST_OVERFLOW
SELECT x, tinyint(s), smallint(m), int(m), bigint(w) FROM d;
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT x, CAST(s AS DECIMAL(4,2)), CAST(w AS DECIMAL(38,13)) FROM d;
CREATE TABLE near USING parquet AS SELECT CAST(n + f AS DECIMAL(38,20)) w, try_cast(n + f AS DECIMAL(18,17)) m
  FROM VALUES (0), (1), (127), (-129), (32767), (2147483647), (-2147483649) AS v(n),
  VALUES (0), (0.5), (0.99999999999999999), (0.9999999), (0.00000000000000001) AS w(f);
-- declines: Spark checks a long fraction as a double
SELECT w, try_cast(w AS TINYINT), try_cast(w AS SMALLINT), try_cast(w AS INT), try_cast(m AS INT), try_cast(m / 3 * 3 AS INT) FROM near;

-- case: from strings
CREATE TABLE s USING parquet AS SELECT concat(padding, sign, body, suffix) s FROM
  VALUES (''), (' \t'), ('\u007F') AS p(padding), VALUES (''), ('-'), ('+'), ('+-') AS g(sign),
  VALUES (''), ('.'), ('0'), ('007'), ('127'), ('128'), ('129'), ('32768'), ('2147483648'), ('9223372036854775807'), ('9223372036854775808'),
    ('92233720368547758080'), ('000000000000000000000000000000000000000000001'), ('1.'), ('.5'), ('12.345'), ('999.995'), ('0.004999'),
    ('1.2.3'), ('1,000'), ('1 2'), ('0.1234567890123456789'), ('16777217'), ('9007199254740993'), ('1.00000005960464477539062501'),
    ('99999999999999999999999999999999999.995'), ('NaN'), ('nan'), ('Inf'), ('iNFINITY'), ('infinit'), ('TRUE'), ('f'), ('Yes'), ('nO'),
    ('y'), ('1'), ('on'), (NULL) AS b(body),
  VALUES (''), ('\n\u0000'), ('\u007F'), ('e'), ('E2'), ('e-3'), ('e+30'), ('e-'), ('d'), ('F'), ('e1f'), ('L') AS x(suffix);
SELECT s, try_cast(s AS BOOLEAN), try_cast(s AS TINYINT), try_cast(s AS SMALLINT), try_cast(s AS INT), try_cast(s AS BIGINT),
  try_cast(s AS FLOAT), try_cast(s AS DOUBLE), try_cast(s AS DECIMAL(5,2)), try_cast(s AS DECIMAL(38,2)), try_cast(s AS DECIMAL(38,38)),
  try_cast(s AS DECIMAL(18,0)), binary(s), string(binary(concat(s, '!'))) FROM s;
-- ansi-error: CAST_INVALID_INPUT
SELECT s, boolean(s), tinyint(s), smallint(s), int(s), bigint(s), float(s), double(s), CAST(s AS DECIMAL(5,2)) FROM s;
-- Bad text is no error in a row that does not reach the cast.
SELECT s, IF(try_cast(s AS INT) IS NULL, -1, int(s)), IF(try_cast(s AS DOUBLE) > 0, double(s), 0) FROM s;
-- ansi-error: CAST_INVALID_INPUT
SELECT int(s) FROM s WHERE s = '1.';
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE
SELECT CAST(s AS DECIMAL(5,2)) FROM s WHERE s = '999.995';
CREATE TABLE odd USING parquet AS SELECT * FROM VALUES ('0x1.8p1'), ('-0X'), ('٣.٥'), ('1e５'), ('\u00A01'), ('0e37'), ('0e38'), ('1e39'), ('1e309'),
  ('4.9e-324'), ('2.4e-324'), ('7e-46'), ('3.4028236e38'), ('1e-77'), ('1e99999999999'), ('0.1000000000000000055511151231257827021181583404541015625'),
  (string(X'31FF')) AS v(s);
-- declines: rare forms of numerals
SELECT s, try_cast(s AS INT), try_cast(s AS BOOLEAN), try_cast(s AS FLOAT), try_cast(s AS DOUBLE), try_cast(s AS DECIMAL(38,1)) FROM odd;

-- case: between floats and strings
CREATE TABLE r USING parquet AS SELECT hash(id) % 10000000 / 100 price, xxhash64(id) / pow(10, 4 + id % 26) ratio,
  concat(xxhash64(id), 'e', id % 80 - 60) text FROM range(6000)
  UNION ALL SELECT double(x), double(x), x FROM VALUES ('0'), ('-0.0'), ('NaN'), ('Inf'), ('-Inf'), ('1'), ('0.5'), ('1024'), ('1e7'), ('9999999'),
    ('0.001'), ('0.00099'), ('1e-5'), ('2097152.25'), ('2097152.75'), (NULL) AS v(x);
SELECT string(price), string(float(price)), string(ratio), float(text), double(text), try_cast(text AS DECIMAL(38,20)) FROM r;
-- declines: the digits of some floats depend on the Java version
SELECT string(d), string(float(d)) FROM (SELECT double(text) d FROM r UNION ALL SELECT pow(2, id) FROM range(-1075, 1024)
  UNION ALL SELECT double(concat(id % 9 + 1, 'e', id DIV 9 - 50)) FROM range(900));

-- case: nested values
CREATE TEMP VIEW u AS SELECT /*+ REPARTITION(1) */ * FROM VALUES
  (1, named_struct('a', '12', 'b', named_struct('c', 1.5D, 'd', 0.00000001), 'e', X'41FF'), array('x', NULL, ''), map('k', array('v'), 'l', NULL)),
  (2, named_struct('a', 'x', 'b', NULL, 'e', X''), array(), map()),
  (3, named_struct('a', NULL, 'b', named_struct('c', 1e10D, 'd', NULL), 'e', NULL), array(NULL), map('a longer key than most', array())),
  (4, NULL, NULL, NULL) AS v(id, s, a, m);
SELECT id, string(s), string(a), string(m), string(struct(id, NULL, s, a)), string(array(s.b.c, id / 3, NULL)),
  string(map(id, array(timestamp_seconds(id)), -id, NULL)), string(array(array(s.b.d), array())), string(array(s, s)), string(struct()),
  CAST(s.b AS STRUCT<x: DOUBLE, y: DECIMAL(8,8)>),
  try_cast(s AS STRUCT<a: INT, b: STRUCT<c: INT, d: STRING>, e: STRING>) FROM u;
-- ansi-error: CAST_INVALID_INPUT
SELECT id, CAST(s AS STRUCT<a: INT, b: STRING, e: BINARY>) FROM u;
