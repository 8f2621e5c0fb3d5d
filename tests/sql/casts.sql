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
-- bridged: cast from DOUBLE to DECIMAL(38,2)
SELECT try_cast(d AS DECIMAL(38,2)) FROM f;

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
