CREATE TABLE counts USING parquet AS SELECT *, int(nullif(id % 9 - 4, 0)) k, CAST(k * 1.25 AS DECIMAL(5,2)) m, double(k) / 2 x FROM (
  SELECT id, shiftright(hash(id), int(id % 26) + 5) months, shiftright(xxhash64(id), int(id % 55) + 8) micros FROM range(1, 900)
  UNION ALL VALUES (0, 0, 0L), (900, NULL, NULL), (-1, 2147483647, 9223372036854775807L), (-3, -2147483648, -9223372036854775808L));
CREATE TEMP VIEW t AS SELECT /*+ REPARTITION(1) */ id, k, m, x, make_ym_interval(0, months) ym, INTERVAL 1 MICROSECOND * micros dt FROM counts;

-- case: arithmetic
-- matrix: spark.sql.ansi.enabled = true, false
SELECT id, ym + ym, ym - INTERVAL 1 YEAR, -ym, abs(ym), ym * k, ym * m, ym * x, ym / k, ym / bigint(k), ym / m, ym / float(x),
  dt + dt, dt - INTERVAL 1 DAY, -dt, abs(dt), dt * tinyint(k), dt * m, dt * x, dt / k, dt / m, dt / x, dt / CAST(m AS DECIMAL(38,30)),
  ym DIV INTERVAL 7 MONTHS, dt DIV INTERVAL -5 MINUTES, make_ym_interval(k, int(id)), make_dt_interval(k, k, int(id), m) FROM t WHERE id >= 0;
-- declines: results that are out of range
SELECT id, extract(YEAR FROM ym), extract(MONTH FROM ym), extract(DAY FROM dt), extract(HOUR FROM dt), extract(MINUTE FROM dt),
  extract(SECOND FROM dt), try_add(ym, ym), try_subtract(dt, INTERVAL 1 SECOND), try_multiply(ym, k), try_multiply(dt, x),
  try_multiply(dt, CAST(m AS DECIMAL(38,30))), try_divide(dt, id), try_divide(ym, double(id)), try_divide(ym, -1), dt DIV INTERVAL -0.000001 SECONDS FROM t;
-- error: INTERVAL_ARITHMETIC_OVERFLOW
SELECT ym + ym FROM t;
-- error: INTERVAL_ARITHMETIC_OVERFLOW
SELECT -dt FROM t;
-- error: ARITHMETIC_OVERFLOW
SELECT abs(ym) FROM t;
-- error: INTERVAL_DIVIDED_BY_ZERO
SELECT dt / id FROM t WHERE id >= 0;
-- ansi-error: DIVIDE_BY_ZERO
SELECT id, ym DIV ym FROM t;

-- case: casts
-- set: spark.sql.ansi.enabled = false
SELECT id, CAST(ym AS INTERVAL YEAR), CAST(ym AS INTERVAL MONTH), CAST(dt AS INTERVAL DAY), CAST(dt AS INTERVAL DAY TO HOUR),
  CAST(dt AS INTERVAL MINUTE), int(ym), bigint(dt), int(CAST(ym AS INTERVAL YEAR)), bigint(CAST(dt AS INTERVAL HOUR)),
  CAST(dt AS DECIMAL(16,2)), try_cast(dt AS DECIMAL(7,6)), try_cast(ym AS DECIMAL(4,1)), CAST(CAST(dt AS INTERVAL DAY) AS DECIMAL(10,0)),
  CAST(k AS INTERVAL YEAR), CAST(id AS INTERVAL HOUR), CAST(m AS INTERVAL MONTH), CAST(m AS INTERVAL YEAR), CAST(m AS INTERVAL DAY) FROM t;
CREATE TEMP VIEW texts AS SELECT id, string(ym) ym, string(CAST(ym AS INTERVAL YEAR)) y, string(CAST(ym AS INTERVAL MONTH)) mo,
  string(dt) ds, string(CAST(dt AS INTERVAL DAY)) d, string(CAST(dt AS INTERVAL DAY TO HOUR)) dh, string(CAST(dt AS INTERVAL DAY TO MINUTE)) dm,
  string(CAST(dt AS INTERVAL HOUR)) h, string(CAST(dt AS INTERVAL HOUR TO MINUTE)) hm, string(CAST(dt AS INTERVAL HOUR TO SECOND)) hs,
  string(CAST(dt AS INTERVAL MINUTE)) m, string(CAST(dt AS INTERVAL MINUTE TO SECOND)) ms, string(CAST(dt AS INTERVAL SECOND)) s FROM t;
SELECT *, CAST(ym AS INTERVAL YEAR TO MONTH), CAST(y AS INTERVAL YEAR), CAST(ds AS INTERVAL DAY TO SECOND), CAST(d AS INTERVAL DAY),
  CAST(dh AS INTERVAL DAY TO HOUR), CAST(hs AS INTERVAL HOUR TO SECOND) FROM texts WHERE id >= 0;
-- declines: the least interval, long numbers, fractions of a negative second, and casts that overflow
SELECT *, try_cast(mo AS INTERVAL MONTH), try_cast(dm AS INTERVAL DAY TO MINUTE), try_cast(h AS INTERVAL HOUR), try_cast(m AS INTERVAL MINUTE),
  try_cast(hm AS INTERVAL HOUR TO MINUTE), try_cast(ms AS INTERVAL MINUTE TO SECOND), try_cast(s AS INTERVAL SECOND),
  try_cast(try_cast(mo AS INTERVAL MONTH) AS TINYINT), try_cast(id * 1000000 AS INTERVAL YEAR) FROM texts;
CREATE TABLE loose USING parquet AS SELECT * FROM VALUES (' 1 2:3:4.5 '), ('+1 24:00:00'), ('-0 0:0:0.000000999'), ('1 2:3:4.'), ('1 2:3:4.0123456789'),
  ('1 2:3'), ('-1-11'), ('1-12'), ('1-011'), ('7'), ('-7.25'), ('|7'), ("interval '-7' second"), ("INTERVAL -'7' SECOND"), (''), (NULL) v(s);
-- declines: text that is not plainly of the type
SELECT s, try_cast(s AS INTERVAL DAY TO SECOND), try_cast(s AS INTERVAL YEAR TO MONTH), try_cast(s AS INTERVAL SECOND), try_cast(s AS INTERVAL YEAR) FROM loose;
-- error: INVALID_INTERVAL_FORMAT
SELECT CAST(s AS INTERVAL DAY) FROM loose;
-- error: CAST_OVERFLOW
SELECT smallint(dt) FROM t;
-- error: NUMERIC_VALUE_OUT_OF_RANGE
SELECT CAST(ym AS DECIMAL(3,0)) FROM t;
