-- case: digests, hex and Base64
-- Every length across the blocks of the digests and the lines of Base64.
CREATE TABLE t USING parquet AS SELECT id, b, string(b) s, array(0, 224, 256, 384, 512, 1, -256, NULL)[int(id % 8)] bits
  FROM (SELECT id, if(id = 300, NULL, substring(unhex(repeat(sha2(string(id), 512), 5)), 1, int(id))) b FROM range(301));
SELECT id, md5(b), sha1(b), sha2(b, bits), sha2(b, 256), sha2(X'00', bits), crc32(b), md5(s), hex(b), hex(s), unhex(lower(hex(b))),
  unhex(substring(hex(b), 2)), to_binary(hex(b)), base64(b), unbase64(base64(b)), to_binary(base64(b), 'base64') FROM t;
SET spark.sql.chunkBase64String.enabled = false;
SELECT id, base64(b) FROM t;

-- case: malformed hex, Base64 and escapes
CREATE TABLE t USING parquet AS SELECT id, s, try_to_binary(s, 'base64') IS NOT NULL is_strict,
  regexp_replace(s, '[^A-Za-z0-9+/=]', '') RLIKE '^([^=]{4})*([^=]{2,3}|[^=]{3}=+)?$' OR regexp_replace(s, '[^A-Za-z0-9+/=]', '')
    RLIKE '^([^=]{4})*[^=]{2}==+$' AND s RLIKE '^[^=]*==' is_lenient, translate(s, '=/Q\n', '%%27') url
  FROM (SELECT id, array_join(transform(sequence(0, int(id % 9)), i -> substr('aF09a4Qg+/== \n.', pmod(hash(id, i), 15) + 1, 1)), '') s
  FROM range(0, 4000, 1, 1));
SELECT id, unhex(s), unhex(s || 'é'), try_to_binary(s), try_to_binary(s, 'base64'), if(is_strict, to_binary(s, 'base64'), NULL),
  if(is_lenient, unbase64('é' || s), NULL), url_encode(s || '*-_~é'), url_decode(url_encode(s)), try_url_decode(replace(url, '%', '%4')) FROM t
  WHERE NOT contains(url, '%+');
-- declines: white space beyond ASCII, escapes with a sign, and escapes of invalid UTF-8
SELECT id, try_to_binary('\u2003' || s, 'base64'), try_url_decode(url), try_url_decode('%C3' || url) FROM t;
-- error: CONVERSION_INVALID_INPUT
SELECT to_binary(s, 'hex') FROM t;
-- error: CONVERSION_INVALID_INPUT
SELECT to_binary(s, 'base64') FROM t WHERE is_lenient;
-- error: java.lang.IllegalArgumentException
SELECT unbase64(s) FROM t;
-- error: CANNOT_DECODE_URL
SELECT url_decode(url) FROM t;

-- case: bases
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TABLE t USING parquet AS SELECT * FROM VALUES (''), ('  '), ('-'), ('0'), ('-0'), (' 101 '), ('-101'), ('zZ'), ('12é3'), ('+1'), ('1 1'),
  ('9223372036854775807'), ('9223372036854775808'), ('-9223372036854775808'), ('18446744073709551615'), ('-18446744073709551615'),
  ('18446744073709551616'), ('FFFFFFFFFFFFFFFF'), ('10000000000000000'), (NULL) AS a(s),
  VALUES (1), (2), (10), (16), (36), (37), (-10) AS b(source), VALUES (2), (-2), (10), (-10), (36), (-1), (37), (-2147483648) AS c(target);
SELECT s, source, target, conv(s, source, target) FROM t WHERE length(s) < 12 OR source <= 10 AND s <> '18446744073709551616';
-- ansi-error: ARITHMETIC_OVERFLOW
SELECT s, source, target, conv(s, source, target) FROM t;
SELECT id, bin(n), hex(n), bin(int(id) - 1), hex(tinyint(-id)) FROM (SELECT id, shiftright(xxhash64(id), int(id)) n FROM range(65));

-- case: format_number and format_string
-- Few decimal digits make many ties, both exact and not.
CREATE TABLE t USING parquet AS SELECT id, if(id % 97 = 0, NULL, n) n, if(id % 89 = 0, NULL, n / pow(10, id % 5)) d, float(n % 100000 / 64) f,
  CAST(n / pow(10, id % 5) AS DECIMAL(15,4)) m, CAST(xxhash64(id) AS DECIMAL(20,0)) * 1234567.0000000005 wide, xxhash64(id) l, tinyint(n % 128) y,
  int(id % 7) - 1 places, array('', 'a', 'é😀', 'longer than its width', NULL)[int(id % 5)] s
  FROM (SELECT id, shiftright(hash(id), 3 + int(id % 29)) n FROM range(0, 5000, 1, 1));
SELECT id, format_number(d, 2), format_number(d, places), format_number(f, places), format_number(m, places), format_number(wide, 9),
  format_number(wide, places), format_number(l, places), format_number(y, 0), format_number(n, 30), format_number(d / 7, 4),
  format_string('%s|%5s|%-5s|%s%%', s, s, s, l), printf('%d %05d %-12d|%+,d %,020d', n, n, n, l, l), format_string('%x %X %010x %4X', n, l, y, y),
  format_string('%2$s é %1$d %2$4s %d', n, s), format_string('%.0f %.1f %.2f %+,12.3f %-9.2f| %09.1f %f', d, d, d, d, f, d / 3, f) FROM t
  WHERE NOT abs(d) <=> 0.0005D;
CREATE TABLE odd USING parquet AS SELECT * FROM VALUES (double('NaN')), (double('-Infinity')), (1e300D), (2e23D), (-0.0D), (4.9e-324D), (0.0005D),
  (0.00005D), (0.05D), (0.5D), (-0.005D), (99999999999999.5D), (123456789012345.67D) AS a(d), VALUES (0), (1), (2), (3), (4), (20), (400) AS b(places);
-- declines: digits that are up to Java
SELECT d, places, format_number(d, places), format_string('%.3f %s', d, string(X'FF')) FROM odd;
-- bridged: format_number(
SELECT format_number(d, '#.#'), format_string('%e', d), format_string('%s', d), format_string('%d', places, d) FROM odd;
