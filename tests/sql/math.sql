-- matrix: spark.sql.ansi.enabled = true, false

-- case: bits
CREATE TABLE t USING parquet AS SELECT a, b, CAST(a >> 32 AS int) i, CAST(b % 128 AS tinyint) y, CAST(a % 32768 AS smallint) h
  FROM VALUES (0L), (-1L), (NULL), (-9223372036854775808L), (9223372036854775807L), (81985529216486895L) AS v(a),
  VALUES (0), (1), (-1), (31), (32), (63), (64), (-2147483648), (NULL) AS w(b);
SELECT a & b, a | b, a ^ b, ~a, i & b, i | y, i ^ b, ~i, y & 5Y, y | -9Y, ~y, h ^ y, h & 255S, ~h,
  a << b, a >> b, a >>> b, i << b, i >> b, i >>> b, y << 3, h >>> 1, 1L << b, -8 >>> b FROM t;

-- case: rounding decimals and integers
CREATE TABLE t USING parquet AS
  SELECT CAST(n AS decimal(7, 3)) small, CAST(n AS decimal(18, 14)) long, CAST(n AS decimal(38, 34)) wide, CAST(n * 1e30BD AS decimal(37, 2)) huge,
    CAST(n % 1 AS decimal(38, 38)) fraction, CAST(n AS int) i
  FROM (SELECT CAST(id * 0.125 AS decimal(7, 3)) n FROM range(-2100, 2100) UNION ALL VALUES (9999.999), (-9999.995), (0.005), (NULL));
SELECT round(small), round(small, 2), round(small, 5), round(small, -1), round(small, -6), bround(small), bround(small, 2), bround(small, -2),
  round(long, 1), bround(long, 2), bround(long, -1), round(wide, 2), bround(wide), bround(wide, 2), bround(wide, -37), round(wide, 99),
  round(huge, -30), bround(huge, -28), bround(huge, -34), round(fraction), bround(fraction), bround(fraction, 2), round(i), bround(i, 2),
  round(small / 7, 2) FROM t;

-- case: rounding floats, and roots
CREATE TABLE t USING parquet AS SELECT x, CAST(x AS float) f FROM (
  SELECT id / 2000 x FROM range(-3000, 3000) UNION ALL SELECT xxhash64(id) / pow(10, id % 32) FROM range(6000) UNION ALL SELECT pow(2, id) FROM range(-80, 80)
  UNION ALL VALUES (-0.0D), (double('NaN')), (double('-Inf')), (1.7976931348623157e308D), (4.9e-324D), (2251799813685248.5D), (0.49999999999999994D), (2e23D), (NULL));
SELECT x, round(x), round(x, 2), round(x, 3), round(x, 9), round(x, 15), round(x, 20), bround(x), bround(x, 1), bround(x, 3), bround(x, 16),
  round(f), round(f, 3), round(f, 12), bround(f, 2), bround(f, 20), sqrt(x) FROM t;

-- case: variances
CREATE TABLE t USING parquet AS SELECT id % 50 k, IF(id % 7 = 0, NULL, hash(id) / 1000) x FROM range(0, 9000, 1, 3)
  UNION ALL VALUES (-1, NULL), (-2, 1.5D), (-3, 2D), (-3, 2D), (-4, double('NaN')), (-4, 1D), (-5, double('Inf')), (-5, 1D), (-6, 1e200D);
SELECT k, stddev(x), stddev_pop(x), variance(x), var_pop(x), std(x) FILTER (WHERE x > 0), var_samp(DISTINCT round(x % 5)) FROM t GROUP BY k;
SELECT stddev(x), var_pop(x) FILTER (WHERE k > 99), variance(k) FROM t WHERE k >= 0;

-- case: averages of small decimals
CREATE TABLE t USING parquet AS SELECT id % 700 k, CAST(hash(id) % 100000 / 100 AS decimal(7, 2)) a, CAST(hash(id) * 46L / 1e6BD AS decimal(11, 6)) b,
  CAST(hash(id) * 46L AS decimal(11, 0)) c, CAST(hash(id) / 1e10BD AS decimal(11, 11)) d FROM range(22400);
SELECT k, avg(a), avg(b), avg(c), avg(d) FROM t GROUP BY k;
