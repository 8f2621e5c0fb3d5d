-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE n USING parquet AS SELECT /*+ COALESCE(1) */ * FROM VALUES
  (1, 7Y, 300S, 70000, 5000000000L), (2, -3Y, -11S, -13, -17L), (3, 0Y, 0S, 0, 0L), (4, -1Y, -1S, -1, -1L),
  (5, NULL, NULL, NULL, NULL), (6, 127Y, 32767S, 2147483647, 9223372036854775807L),
  (7, -128Y, -32768S, -2147483648, -9223372036854775808L), (8, -100Y, -30000S, -2000000000, -9000000000000000000L)
  AS v(id, t, s, i, l);
CREATE TABLE p USING parquet AS SELECT /*+ COALESCE(1) */ a.id a, b.id b, a.t t1, b.t t2, a.s s1, b.s s2, a.i i1, b.i i2,
  a.l l1, b.l l2 FROM n a, n b;

-- case: integers
SELECT a, b, t1 + t2, t1 - t2, t1 * t2, s1 + s2, s1 - s2, i1 + i2, i1 - i2, l1 + l2, l1 - l2, 1 - i1, l1 * 3, -t1, -s1, -i1,
  -l1, abs(t1), abs(s1), abs(i1), abs(l1) FROM p WHERE a < 6 AND b < 6;
SELECT a, b, try_add(t1, t2), try_subtract(t1, t2), try_multiply(t1, t2), try_add(s1, s2), try_subtract(s1, s2),
  try_multiply(s1, s2), try_add(i1, i2), try_subtract(i1, i2), try_multiply(i1, i2), try_add(l1, l2), try_subtract(l1, l2),
  try_multiply(l1, l2), try_divide(i1, i2), try_mod(l1, l2) FROM p;
SELECT a, b, t1 % t2, s1 % s2, i1 % i2, l1 % l2, pmod(t1, t2), pmod(s1, s2), pmod(i1, i2), pmod(l1, l2), i1 DIV i2, l1 / l2
  FROM p WHERE b <> 3;
-- ansi-error: BINARY_ARITHMETIC_OVERFLOW
SELECT a, b, t1 + t2, s1 * s2 FROM p;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT a, b, i1 + i2, i1 * i2, l1 - l2, l1 * l2 FROM p;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT id, -t, -s, -i, -l, abs(t), abs(s), abs(i), abs(l) FROM n;
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT a, b, l1 DIV l2 FROM p WHERE b <> 3;
-- ansi-error: DIVIDE_BY_ZERO
SELECT a, b, l1 DIV l2, i1 / i2 FROM p WHERE b = 3;
-- ansi-error: REMAINDER_BY_ZERO
SELECT a, b, t1 % t2, pmod(l1, l2) FROM p;
SELECT a, b, l1 DIV l2, i1 % 0 FROM p WHERE a = 5;
-- The second column fails at an earlier row than the first.
-- ansi-error: REMAINDER_BY_ZERO
SELECT id, i + 1, 5 % i FROM n;
SELECT a, b, i2 + (i1 + 1), (i1 - 1) % i2, try_divide(i1 * 2, double(i2)) FROM p WHERE b = 5;
SELECT a, b, try_mod(i1 + 1, i2) FROM p WHERE b = 3;

-- case: floats
CREATE TABLE f USING parquet AS SELECT /*+ COALESCE(1) */ id, float(x) f, double(x) d FROM VALUES (1, '0.0'), (2, '-0.0'),
  (3, 'NaN'), (4, 'Infinity'), (5, '-Infinity'), (6, '1.5'), (7, '-7.1'), (8, '3.4e38'), (9, '1e-45'), (10, NULL) AS v(id, x);
CREATE TABLE q USING parquet AS SELECT a.id a, b.id b, a.f f1, b.f f2, a.d d1, b.d d2 FROM f a, f b;
SELECT a, b, f1 + f2, f1 - f2, f1 * f2, d1 + d2, d1 - d2, d1 * d2, d1 * d2 + d1, -f1, -d1, abs(f1), abs(d1), try_divide(d1, d2)
  FROM q;
SELECT a, b, f1 / f2, d1 / d2, f1 % f2, d1 % d2, pmod(f1, f2), pmod(d1, d2) FROM q WHERE b > 2;
-- ansi-error: DIVIDE_BY_ZERO
SELECT a, b, d1 / d2 FROM q WHERE b = 2;
SELECT f1, d2, count(*) FROM q GROUP BY f1, d2;
