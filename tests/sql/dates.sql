-- set: spark.sql.datetime.java8API.enabled = true
-- set: spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS

-- case: fields of dates
CREATE TABLE t USING parquet AS SELECT CAST(days AS INT) days, date_from_unix_date(CAST(days AS INT)) d FROM (
  SELECT id * 97 - 800000 days FROM range(20000) UNION ALL SELECT id FROM range(10900, 11400)
  UNION ALL VALUES (2932896), (2932897), (-719528), (-719529), (2147483647), (-2147483648), (NULL));
SELECT days, year(d), quarter(d), month(d), day(d), string(d), extract(YEAR FROM d), date_add(d, 1), date_sub(d, days),
  date_add(d, 7Y), datediff(d, DATE'2000-01-01'), d + INTERVAL '90' DAY > DATE'1998-12-01', dayofweek(d), weekday(d),
  dayofyear(d), weekofyear(d), extract(YEAROFWEEK FROM d), date_part('dow_iso', d), last_day(d), dayname(d), monthname(d),
  unix_date(d), date_from_unix_date(days), date(string(d)), make_date(year(d), month(d), day(d)) FROM t;
SELECT days, trunc(d, 'WEEK'), trunc(d, 'mon'), trunc(d, 'Quarter'), trunc(d, 'yy'), trunc(d, 'day'), next_day(d, 'tu'),
  next_day(d, 'SUNDAY'), add_months(d, 1), add_months(d, days), d - INTERVAL '1-1' YEAR TO MONTH, d - DATE'2000-02-29',
  d + make_dt_interval(days % 9), d - make_interval(1, 1, 1, days % 5), months_between(d, DATE'2000-02-29'), timestamp(d),
  to_timestamp_ntz(d), unix_timestamp(d), to_timestamp(d, 'any') FROM t WHERE days BETWEEN -800000 AND 3000000;
-- declines: Spark's arithmetic wraps at the first and the last date
SELECT days, trunc(d, 'week'), trunc(d, 'year'), next_day(d, 'we'), try_add(d, INTERVAL 1 MONTH), try_add(d, 1),
  try_cast(d AS TIMESTAMP) FROM t WHERE days NOT BETWEEN -800000 AND 3000000;
-- error: ARITHMETIC_OVERFLOW
SELECT add_months(d, 1) FROM t;
-- error: java.lang.ArithmeticException
SELECT timestamp(d) FROM t;

-- case: timestamps
-- matrix: spark.sql.session.timeZone = UTC, -09:30, Europe/Amsterdam
CREATE TABLE t USING parquet AS SELECT micros, timestamp_micros(micros) t, timestamp_micros(micros DIV 3 + hash(micros) * 999L) u,
  to_timestamp_ntz(timestamp_micros(micros DIV 2)) n, hash(micros) % 1000 k FROM (
  SELECT shiftright(xxhash64(id), int(id % 30) + 1) DIV if(id % 3 = 0, 1000, 1) * if(id % 3 = 0, 1000, 1) micros FROM range(1500)
  UNION ALL SELECT (id - 500) * 43200000000 FROM range(1000)
  UNION ALL VALUES (-1L), (1L), (253402300800000000L), (-62167219200000001L), (9223372036854775807L), (-9223372036854775808L), (NULL));
SELECT micros, hour(t), minute(t), second(t), extract(SECOND FROM t), date(t), year(t), string(t), timestamp(string(t)),
  hour(n), minute(n), date_part('s', n), date(n), string(n), try_cast(string(t) AS TIMESTAMP_NTZ), timestamp(n), unix_seconds(t),
  unix_millis(t), unix_micros(t), unix_timestamp(t), to_unix_timestamp(n), to_timestamp(n, 'any'), timestamp_micros(k),
  timestamp_millis(micros DIV 1001), timestamp_seconds(k), date_trunc('microsecond', t), date_trunc('millisecond', t),
  date_trunc('second', t), date_trunc('none', t), bigint(t), double(t), float(t), try_cast(t AS INT),
  try_cast(t AS DECIMAL(12,2)), CAST(t AS DECIMAL(20,7)), timestampdiff(MONTH, t, u), timestampdiff(YEAR, u, t),
  timestampdiff(QUARTER, n, t), try_add(t, INTERVAL 1 MONTH), try_subtract(t, INTERVAL 30 HOURS), from_unixtime(micros),
  date_format(t, "y yy yyy yyyy yyyyy M MM MMM MMMM d dd D DD DDD Q QQ E EEE EEEE 'at' a h hh H HH k kk K KK m mm s ss"),
  date_format(t, "S SS SSS SSSSSS SSSSSSSSS X XX XXX x xx xxx ZZ 年😀'[y]'"), date_format(n, 'yyyyMMdd'), date_format(t, '') FROM t;
SELECT micros, date_trunc('minute', t), date_trunc('HOUR', t), date_trunc('dd', t), date_trunc('week', t), date_trunc('MM', t),
  date_trunc('quarter', t), date_trunc('yyyy', n), to_timestamp_ntz(t), from_utc_timestamp(t, 'PST'), to_utc_timestamp(t, '+1:5'),
  convert_timezone('Asia/Kathmandu', 'America/Santiago', n), t - u, n - TIMESTAMP_NTZ'2000-01-01 00:00:00', t + (u - t),
  t + make_ym_interval(0, k), n - make_ym_interval(k), n + make_dt_interval(k, k, k, k / 7), t - make_interval(0, k, 1, k, k),
  n + INTERVAL '1' DAY, months_between(t, u), months_between(u, t, false), timestampadd(MICROSECOND, k, t),
  timestampadd(MILLISECOND, k, n), timestampadd(SECOND, k, t), timestampadd(MINUTE, k, t), timestampadd(HOUR, k, t),
  timestampadd(DAYOFYEAR, k, t), timestampadd(WEEK, k, t), timestampadd(MONTH, k, n), timestampadd(QUARTER, k, t),
  timestampadd(YEAR, k, t), timestampdiff(MICROSECOND, t, u), timestampdiff(MILLISECOND, t, u), timestampdiff(SECOND, u, t),
  timestampdiff(MINUTE, t, u), timestampdiff(HOUR, t, u), timestampdiff(DAY, t, u), timestampdiff(WEEK, t, u),
  make_timestamp(year(t), month(t), day(t), hour(t), minute(t), extract(SECOND FROM t))
FROM t WHERE micros BETWEEN -5e18 AND 5e18;

-- case: truncated timestamps meet scanned ones under an alias of the zone
-- matrix: spark.sql.session.timeZone = Etc/UTC, GMT, PST
CREATE TABLE t USING parquet AS SELECT id, TIMESTAMP'2024-03-08 00:00:00' + make_dt_interval(0, 0, int(id) * 20) t FROM range(400);
SELECT a.id, b.id, date_trunc('hour', a.t) = a.t, date_trunc('month', a.t) < b.t
FROM t a JOIN t b ON date_trunc('DAY', a.t) = b.t WHERE date_trunc('week', a.t) <> b.t AND hour(a.t) < 23;

-- case: bad fields, names and numbers
-- matrix: spark.sql.ansi.enabled = true, false
-- set: spark.sql.session.timeZone = America/New_York
CREATE TABLE t USING parquet AS SELECT *, TIMESTAMP'2024-11-03 01:30:00.1234' t FROM VALUES
  (1, 2024, 2, 29, 23, 59, 60.0, 'Week', 'fri', 1.5D), (2, 2023, 2, 29, 0, 0, 0.0, 'hour', 'Fr', -1e-7D),
  (3, -44, 3, 15, 24, 0, 1.5, 'yy ', 'frid', double('NaN')), (4, 1000000000, 1, 1, 1, 60, 1.0, '', '', double('-Infinity')),
  (5, 2024, 13, 1, -1, 0, -0.5, NULL, 'THURSDAY', 1e12D), (6, 2024, 3, 10, 2, 30, 60.5, 'MON', NULL, NULL),
  (7, 2024, 3, 10, 2, 30, 59.999999, 'dd', 'mo', -86400.0000019D) v(id, y, m, d, h, mi, s, unit, weekday, x);
SELECT id, date_trunc(unit, t), trunc(date(t), unit), try_make_timestamp(y, m, d, h, mi, s), try_make_timestamp_ntz(y, m, d, h, mi, s),
  try_make_timestamp_ltz(y, m, d, h, mi, s, 'Asia/Tehran'), timestamp_seconds(x), timestamp_seconds(float(x)), timestamp_seconds(s),
  try_cast(x AS TIMESTAMP), timestamp(s), timestamp(y), timestamp(y * 9000000000L), timestamp(s * 1.0000001), int(t),
  date_trunc((SELECT max(unit) FROM t WHERE id = 2), t) FROM t;
-- ansi-error: DATETIME_FIELD_OUT_OF_BOUNDS
SELECT id, make_date(y, m, d) FROM t;
-- ansi-error: INVALID_FRACTION_OF_SECOND
SELECT id, make_timestamp(y, m, d, h, mi, s) FROM t WHERE id > 5;
-- ansi-error: ILLEGAL_DAY_OF_WEEK
SELECT id, next_day(date(t), weekday) FROM t;
-- ansi-error: CAST_INVALID_INPUT
SELECT id, timestamp(x) FROM t;
-- ansi-error: CAST_OVERFLOW
SELECT id, smallint(t) FROM t;
-- ansi-error: INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION
SELECT id, date(t) + make_interval(0, 0, 0, 1, h) FROM t;
-- error: DATETIME_OVERFLOW
SELECT id, timestampadd(YEAR, y, t) FROM t;

-- case: casts that only legacy mode has, and what is left to Spark
-- set: spark.sql.ansi.enabled = false
CREATE TABLE t USING parquet AS SELECT * FROM VALUES (1, TIMESTAMP'1970-01-01 00:00:00', DATE'2020-01-01', 'ſecond', 'UTC', 1e300D, 100000000000000000000.5),
  (2, TIMESTAMP'2020-01-01 00:00:00.5', NULL, 'ſun', 'CET', -1e13D, -10000000000000.5) v(id, t, d, name, zone, x, m);
SELECT id, boolean(t), timestamp(id > 1), int(d), double(d), boolean(d), CAST(t AS DECIMAL(3,1)) FROM t;
-- declines: letters that fold to those of ASCII, and numbers that saturate or wrap
SELECT id, date_trunc(name, t), next_day(date(t), name), timestamp(x), timestamp(m),
  make_interval(id * 100000000 * 10), try_make_timestamp(2020, 1, 1, 1, 1, id * 4294.967296) FROM t;
-- bridged: from_utc_timestamp
SELECT id, from_utc_timestamp(t, zone) FROM t;
-- bridged: date_format
SELECT id, date_format(t, 'G z') FROM t;
SET spark.sql.legacy.timeParserPolicy = LEGACY;
-- bridged: date_format
SELECT id, date_format(t, 'yyyy'), string(t) FROM t;

-- case: windows
-- set: spark.sql.session.timeZone = America/Denver
CREATE TABLE t USING parquet AS SELECT id, id % 3 g, timestampadd(HOUR, if(id % 50 = 0, NULL, pmod(hash(id), 1500)), TIMESTAMP'2024-01-29') t,
  date(t) d, to_timestamp_ntz(t) n FROM range(900);
SELECT id, sum(id) OVER (PARTITION BY g ORDER BY d RANGE INTERVAL 1 MONTH PRECEDING),
  sum(id) OVER (ORDER BY t RANGE BETWEEN INTERVAL 23 HOURS PRECEDING AND INTERVAL 24 HOURS FOLLOWING),
  count(*) OVER (ORDER BY t DESC RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW),
  max(id) OVER (ORDER BY n DESC RANGE BETWEEN CURRENT ROW AND INTERVAL 2 DAYS FOLLOWING) FROM t;
SELECT *, window_time(window) FROM (SELECT window, count(*) FROM t GROUP BY window(t, '5 hours'));
SELECT window.start, sum(id) FROM t GROUP BY window(n, '2 days', '1 day', '3 hours');
SET spark.sql.legacy.interval.enabled = true;
SELECT id, sum(id) OVER (ORDER BY t DESC RANGE INTERVAL '1 month 1 day 1 hour' PRECEDING), t - INTERVAL '1 month 2 hours' FROM t;
