-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE d USING parquet AS SELECT /*+ COALESCE(1) */ id, CAST(s AS DECIMAL(7,2)) s, CAST(m AS DECIMAL(18,4)) m,
  CAST(w AS DECIMAL(38,10)) w, CAST(f AS DECIMAL(38,38)) f, CAST(i AS DECIMAL(38,0)) i FROM VALUES
  (1, '1.25', '2.0005', '3.0000000005', '0.5', '7'),
  (2, '-0.07', '-12345.6789', '-98765432109876.543210985', '-0.00000000000000000000000000000000000015', '-18446744073709551616'),
  (3, '0', '0', '0', '0', '0'),
  (4, NULL, NULL, NULL, NULL, NULL),
  (5, '99999.99', '99999999999999.9999', '9999999999999999999999999999.9999999999',
   '0.99999999999999999999999999999999999999', '99999999999999999999999999999999999999'),
  (6, '-99999.99', '-0.0001', '-1234567890123456789012345678.0123456789', '-0.12345678901234567890123456789012345675',
   '-50000000000000000000000000000000000001') AS v(id, s, m, w, f, i);
CREATE TABLE p USING parquet AS SELECT a.id a, b.id b, a.s s1, b.s s2, a.m m1, b.m m2, a.w w1, b.w w2, a.f f1, b.f f2,
  a.i i1, b.i i2 FROM d a, d b;

-- case: rounding
-- matrix: spark.sql.decimalOperations.allowPrecisionLoss = true, false
SELECT a, b, s1 + s2, s1 - m2, s1 * s2, m1 * m2, s1 * (1 - s2) * (1 + s2), -s1, abs(m1), -(m1 * s2) FROM p;
SELECT a, b, try_add(w1, w2), try_add(i1, f2), try_subtract(w1, f2), try_subtract(i1, i2), try_add(f1, f2), try_multiply(w1, w2),
  try_multiply(f1, f2), try_multiply(i1, f2), try_multiply(i1, i2), try_multiply(m1, w2), try_divide(s1, s2), try_divide(m1, w2),
  try_divide(w1, w2), try_divide(i1, f2), try_divide(f1, i2), try_divide(f1, f2) FROM p;
SELECT a, b, s1 % m2, w1 % w2, w1 % s2, i1 % i2, f1 % f2, pmod(m1, m2), pmod(w1, s2), m1 DIV s2, w1 DIV m2, i1 DIV i2 FROM p
  WHERE b <> 3;

-- case: errors
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT a, b, i1 + i2, w1 * w2 FROM p;
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT a, b, i1 / f2 FROM p WHERE b <> 3;
-- ansi-error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT a, b, pmod(s1, m2) FROM p WHERE b <> 3;
-- ansi-error: DIVIDE_BY_ZERO
SELECT a, b, s1 / s2, m1 DIV m2 FROM p;
-- ansi-error: REMAINDER_BY_ZERO
SELECT a, b, w1 % w2 FROM p;
SELECT a, sum(s1), avg(s1), sum(m1), avg(m1), sum(s1 * m2) FROM p GROUP BY a;

-- case: more digits than Java keeps
SELECT id, -w, abs(w), -i, abs(i) FROM d WHERE id < 5;
-- declines: Spark rounds to 34 digits
SELECT id, -w, abs(w), -f, abs(f), -i, abs(i) FROM d WHERE id <> 5;
-- error: NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT id, -i FROM d;
SET spark.sql.ansi.enabled = true;
SELECT a, b, w1 % f2, pmod(m1, f2), i1 DIV f2 FROM p WHERE a < 5 AND b IN (1, 4, 5, 6);
-- declines: the quotient has 39 digits
SELECT i1 % f2 FROM p WHERE a = 5 AND b = 1;
-- bridged: remainder(DECIMAL
SELECT id, try_mod(i, f) FROM d WHERE id = 1;
