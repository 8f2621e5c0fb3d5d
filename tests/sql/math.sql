-- matrix: spark.sql.ansi.enabled = true, false

-- case: bits
CREATE TABLE t USING parquet AS SELECT a, b, CAST(a >> 32 AS int) i, CAST(b % 128 AS tinyint) y, CAST(a % 32768 AS smallint) h
  FROM VALUES (0L), (-1L), (NULL), (-9223372036854775808L), (9223372036854775807L), (81985529216486895L) AS v(a),
  VALUES (0), (1), (-1), (31), (32), (63), (64), (-2147483648), (NULL) AS w(b);
SELECT a & b, a | b, a ^ b, ~a, i & b, i | y, i ^ b, ~i, y & 5Y, y | -9Y, ~y, h ^ y, h & 255S, ~h,
  a << b, a >> b, a >>> b, i << b, i >> b, i >>> b, y << 3, h >>> 1, 1L << b, -8 >>> b,
  bit_count(a), bit_count(i), bit_count(y), bit_count(a > 0), getbit(a, b & 63), getbit(i, 31), bit_get(h, b & 15), factorial(b % 22) FROM t;
-- error: INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE
SELECT getbit(i, b) FROM t WHERE b = 32;

-- case: rounding decimals and integers
CREATE TABLE t USING parquet AS
  SELECT CAST(n AS decimal(7, 3)) small, CAST(n AS decimal(18, 14)) long, CAST(n AS decimal(38, 34)) wide, CAST(n * 1e30BD AS decimal(37, 2)) huge,
    CAST(n % 1 AS decimal(38, 38)) fraction, CAST(n AS int) i
  FROM (SELECT CAST(id * 0.125 AS decimal(7, 3)) n FROM range(-2100, 2100) UNION ALL VALUES (9999.999), (-9999.995), (0.005), (NULL));
SELECT round(small), round(small, 2), round(small, 5), round(small, -1), round(small, -6), bround(small), bround(small, 2), bround(small, -2),
  round(long, 1), bround(long, 2), bround(long, -1), round(wide, 2), bround(wide), bround(wide, 2), bround(wide, -37), round(wide, 99),
  round(huge, -30), bround(huge, -28), bround(huge, -34), round(fraction), bround(fraction), bround(fraction, 2), round(i), bround(i, 2),
  round(small / 7, 2), round(i, -1), bround(i, -1), bround(i, -2), round(i, -38), ceil(small), floor(small), ceil(wide), floor(fraction),
  ceil(fraction), ceil(small, 2), floor(long, 1), ceil(small, -2), floor(wide, -37), floor(huge, -31), ceil(i), ceil(i, -1), floor(i, 2) FROM t;
CREATE TABLE brim USING parquet AS SELECT * FROM VALUES (125Y, -32765S, 2147483645, 5000000000000000000L, 99999999999999999999999999999999999995BD),
  (-125Y, 32764S, -2147483648, -9223372036854775808L, -5BD) AS v(t, s, i, l, w);
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT round(t, -1), bround(t, -1), round(s, -1), round(i, -1), round(l, -19), bround(l, -19), round(l, -1) FROM brim;
SELECT floor(w, -1), IF(w < 0, round(w, -1), 0), IF(t < 0, round(s, -1), 0) FROM brim;
-- error: NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT round(w, -1) FROM brim;

-- case: rounding floats, and roots
CREATE TABLE t USING parquet AS SELECT x, CAST(x AS float) f FROM (
  SELECT id / 2000 x FROM range(-3000, 3000) UNION ALL SELECT xxhash64(id) / pow(10, id % 32) FROM range(6000) UNION ALL SELECT pow(2, id) FROM range(-80, 80)
  UNION ALL VALUES (-0.0D), (double('NaN')), (double('-Inf')), (1.7976931348623157e308D), (4.9e-324D), (2251799813685248.5D), (0.49999999999999994D), (2e23D), (NULL));
SELECT x, round(x), round(x, 2), round(x, 3), round(x, 9), round(x, 14), bround(x), bround(x, 1), bround(x, 3),
  round(f), round(f, 3), round(f, 12), bround(f, 2), sqrt(x), ceil(x), floor(x), ceil(f), rint(x), signum(x) FROM t;
-- declines: the digits of some floats depend on the Java version
SELECT x, round(x, 15), bround(x, 16), round(x, 20), round(x, 38), round(x * 1e4, -1), bround(x * 1e4, -2), round(x, -17), round(x, -38),
  bround(f, 20), round(f, -1), bround(f, -9) FROM t;

-- case: logarithms, powers and angles
CREATE TABLE edges USING parquet AS SELECT double(x) * sign x FROM VALUES ('0'), ('1'), ('2'), ('3'), ('0.5'), ('10'), ('1000'), ('NaN'), ('Inf'), ('4.9e-324'),
  ('1e-300'), ('709.9'), ('745.1'), ('1.3407807929942596e154'), ('1.7976931348623157e308'), (NULL) AS v(x), VALUES (1), (-1) AS w(sign);
CREATE TABLE t USING parquet AS SELECT a.x, b.x y FROM edges a, edges b
  UNION ALL SELECT xxhash64(id) / pow(10, 16 + id % 6), hash(id) / pow(10, 7 + id % 5) FROM range(5000);
SELECT x, y, ln(x), log(x), log(y, x), log2(x), log10(x), log1p(x), exp(x), exp(x * 1e-9), expm1(x), pow(x, y % 2000), pow(x, 2), pow(x, y * double('Inf')), cbrt(x), hypot(x, y),
  asin(x), acos(x), atan(x), atan2(x, y), sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x), degrees(x), radians(x), positive(x),
  nanvl(x, y), nanvl(float(x), float(y)), width_bucket(x, -1, y, 10), width_bucket(y, x, 0.5, 9223372036854775806),
  width_bucket(0.25, x, y, bit_count(hash(x) & 7) - 1) FROM t;
-- declines: huge exponents
SELECT pow(x, y), pow(1 + x * 1e-10, y * 1e10), pow(x, 4294967297) FROM t;
-- bridged: SIN
SELECT sin(x) FROM t;

-- case: variances
CREATE TABLE t USING parquet AS SELECT id % 50 k, IF(id % 7 = 0, NULL, hash(id) / 1000) x FROM range(0, 9000, 1, 3)
  UNION ALL VALUES (-1, NULL), (-2, 1.5D), (-3, 2D), (-3, 2D), (-4, double('NaN')), (-4, 1D), (-5, double('Inf')), (-5, 1D), (-6, 1e200D);
SELECT k, stddev(x), stddev_pop(x), variance(x), var_pop(x), std(x) FILTER (WHERE x > 0), var_samp(DISTINCT round(x % 5)) FROM t GROUP BY k;
SELECT stddev(x), var_pop(x) FILTER (WHERE k > 99), variance(k) FROM t WHERE k >= 0;

-- case: averages of small decimals
CREATE TABLE t USING parquet AS SELECT id % 700 k, CAST(hash(id) % 100000 / 100 AS decimal(7, 2)) a, CAST(hash(id) * 46L / 1e6BD AS decimal(11, 6)) b,
  CAST(hash(id) * 46L AS decimal(11, 0)) c, CAST(hash(id) / 1e10BD AS decimal(11, 11)) d FROM range(22400);
SELECT k, avg(a), avg(b), avg(c), avg(d) FROM t GROUP BY k;
