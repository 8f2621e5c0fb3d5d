-- set: spark.sql.session.timeZone = Europe/Lisbon

-- case: casts
-- matrix: spark.sql.ansi.enabled = true, false
-- Each text is a whole timestamp with one piece of it swapped for another, or cut short.
CREATE TABLE t USING parquet AS SELECT concat(left(whole, cut), piece, if(keeps, substring(whole, cut + 2), '')) s
FROM VALUES ('2024-03-31 01:30:59.1234567'), (' -10000-2-9T3:4:5'), ('+294247-01-10 04:00:54') a(whole),
  (SELECT int(id) cut FROM range(28)), VALUES (true), (false) b(keeps),
  VALUES (''), ('0'), ('9'), ('60'), (' '), ('T'), ('-'), ('+'), (':'), ('.'), ('Z'), ('\t'), ('\u007f'), ('\u00a0'), ('x') c(piece)
UNION ALL SELECT concat('2024-10-27 01:30:00', zone) FROM VALUES ('Z'), ('z'), (' UTC'), ('.5GMT'), ('+01'), ('-0130'), (' +18:00'),
  ('+18:01'), ('-01:60'), ('+1:5'), ('+01:30:15'), (' Asia/Tokyo'), ('UTC+3'), ('.Z'), ('\t-03:00 ') z(zone)
UNION ALL VALUES ('5881580-07-11'), ('5881580-07-12'), ('-5877641-06-23'), ('1900-02-29'), ('2000-02-29'), ('0000-01-01'), ('epoch'), (NULL);
SELECT s, try_cast(s AS DATE) FROM t;
-- declines: zones by name, and what may be a time alone
SELECT s, try_cast(s AS TIMESTAMP_NTZ), if(s LIKE '%-%-%', try_to_timestamp(s), NULL) FROM t;
SELECT s, timestamp(s), to_timestamp_ntz(s), to_date(s) FROM t
WHERE s IN ('2024', '2024-03', '2024-03-31 01', '2024-03-31T01:30:59.1234567', ' -10000-2-9T3:4:5Z', '2024-10-27 01:30:00 UTC', '2024-10-27 01:30:00-0130');
-- ansi-error: CAST_INVALID_INPUT
SELECT s, date(s), timestamp(s) FROM t WHERE s IN ('1900-02-29', '2024-', 'epoch', '');
-- declines: within a scan's filter too
SELECT s FROM t WHERE s LIKE '2024-10%' AND try_cast(s AS TIMESTAMP) < TIMESTAMP'2024-10-27 00:00:00';

-- case: patterns
CREATE TABLE whole USING parquet AS SELECT * FROM VALUES (1, '2024-03-31 01:30:59'), (2, '20240229235959'), (3, '2/9/2024 12:05 am'),
  (4, '31-Dec-99 24'), (5, '2023-10-29T01:30:00.123+01:00'), (6, 'May 7, 1582 -0330'), (7, '2023.365 11'), (8, '2024年02月'),
  (9, '23:59:59.123456789Z'), (10, '02-28 PM') v(k, whole);
CREATE TABLE t USING parquet AS SELECT k, piece, concat(left(whole, cut), piece, substring(whole, cut + skipped)) s
FROM whole, (SELECT int(id) cut FROM range(30)), VALUES (1), (2), (99) b(skipped),
  VALUES (''), ('0'), ('1'), ('3'), ('6'), ('9'), (' '), ('t'), ('p'), ('z'), ('-'), ('+'), (':'), ('ſ') c(piece) WHERE cut <= length(whole);
CREATE TEMP VIEW parsed AS SELECT k, piece, s, CASE k WHEN 1 THEN try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ss')
  WHEN 2 THEN try_to_timestamp(s, 'yyyyMMddHHmmss') WHEN 3 THEN try_to_timestamp(s, 'M/d/y h:mm a')
  WHEN 4 THEN try_to_timestamp(s, 'dd-MMM-yy kk') WHEN 5 THEN try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
  WHEN 6 THEN try_to_timestamp(s, 'MMMM d, yyyy Z') WHEN 7 THEN try_to_timestamp(s, 'yyyy.DDD K')
  WHEN 8 THEN try_to_timestamp(s, 'yyyy年MM月') WHEN 9 THEN try_to_timestamp(s, 'H:m:s.SSSSSSSSSX')
  ELSE try_to_timestamp(s, 'MM-dd a') END t FROM t;
-- declines: signs, odd offsets, and text that is not ASCII
SELECT * FROM parsed;
SELECT * FROM parsed WHERE k IN (1, 2, 4, 7, 10) AND piece IN ('0', '3', '9', ' ', 'p');
SELECT k, to_date(if(k = 2, whole, NULL), 'yyyyMMddHHmmss'), unix_timestamp(if(k = 1, whole, NULL)),
  to_unix_timestamp(if(k = 6, whole, NULL), 'MMM d, yyyy xx'), to_timestamp_ntz(if(k = 5, whole, NULL), "y-M-d'T'H:m:s.SSSSXXX") FROM whole;
-- error: CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp(whole, 'yyyy-MM-dd') FROM whole;
-- bridged: gettimestamp
SELECT k, try_to_timestamp(whole, 'yyyyMMddHHmmssSSS'), try_to_timestamp(whole, 'yyyy[-MM]'), try_to_timestamp(whole, 'HH a') FROM whole;
SET spark.sql.ansi.enabled = false;
SELECT k, unix_timestamp(whole), to_date(whole, 'dd-MMM-yy kk'), to_timestamp_ntz(whole, 'yyyy.D H') FROM whole WHERE k <> 8;
SET spark.sql.legacy.timeParserPolicy = EXCEPTION;
-- error: INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER
SELECT to_date(whole, 'yyyy-MM-dd') FROM whole WHERE k = 1;
-- declines: only the legacy parser can tell an error from a null
SELECT k, to_timestamp(whole, 'dd-MMM-yy kk') FROM whole;
