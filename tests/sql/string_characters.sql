-- case: every letter
-- matrix: spark.sql.icu.caseMappings.enabled = true, false
-- Each character of the first two planes comes twice in a word, so that it is both the first letter and a later one.
CREATE TABLE t USING parquet AS SELECT id, array_join(transform(sequence(64 * id, 64 * id + 63),
  code -> repeat(decode(unhex(lpad(hex(code), 8, '0')), 'UTF-32'), 2)), ' ') s FROM range(0, 2050, 1, 1) WHERE id DIV 32 <> 27;
SELECT id, upper(s), lower(s), initcap(s), mask(s), mask(s, NULL, 'é', NULL, '東'), is_valid_utf8(s), url_decode(url_encode(s)) FROM t;
CREATE TABLE words USING parquet AS SELECT * FROM VALUES ('Az@[`{ and a  tail that is LONGER than two blocks\tof thirty-two bytes 3rd o\'clock'),
  (''), (NULL), (' x'), ('straße İZMİR ılık'), ('ΟΔΟΣ ΣΟΦΟΣ, Σ ΑΣΑ aΣ άΣb'), ('ǆungla ﬂy ßa 𐐨𐐀'), ('K') AS v(w);
SELECT upper(w), lower(w), initcap(w), lower(upper(w)), w ILIKE '%SS%' FROM words;
CREATE TABLE odd USING parquet AS SELECT concat(a, 'Σ', b) w FROM VALUES (''), ('Α'), ('Α.'), ('1'), ('a '), ('a-'), ('ʰ'), (string(X'E2')) AS x(a),
  VALUES (''), ('α'), ('.'), ('.α'), ('\'s'), ('1a'), (',α'), (' α'), ('\u0301'), (string(X'EDA080')) AS y(b);
-- declines: a sigma among other characters, and invalid UTF-8
SELECT upper(w), lower(w), initcap(w) FROM odd;

-- case: translate, mask and quote
CREATE TABLE t USING parquet AS SELECT * FROM VALUES (''), (NULL), ('AaBbCc 123-é東😀'), ('it\'s \\\'quoted\''), ('a\0b'), ('79927398713'),
  ('79927398714'), ('0'), ('59'), ('4111 1111'), ('abcdefghijklmnopqrstuvwxyz, and on past a block') AS v(s);
SELECT s, translate(s, 'abc', '123'), translate(s, 'aab😀é', 'x😀'), translate(s, 'ace \0', 'bdf\0!'), translate(s, '', 'x'), translate(s, 'ab', 'ba'),
  translate(s, 'abcdefg', 'àáâ😀😁😂'), mask(s, 'Q', 'q', 'd', 'o'), mask(s, NULL, NULL, NULL), quote(s), luhn_check(replace(s, 'é東😀')) FROM t;
-- bridged: translate(
SELECT s, translate('abc', s, 'xyz') FROM t;
CREATE TABLE odd USING parquet AS SELECT * FROM VALUES (string(X'61FF27')), (string(X'EDA08061')), (string(X'61E282')), ('٥٩'), ('a') AS v(s);
-- declines: invalid UTF-8, and digits of another script
SELECT s, translate(s, 'a\uFFFD', 'bc'), mask(s, 'X', 'x', 'n', 'o'), quote(s), luhn_check(s), url_encode(s), url_decode(s) FROM odd;
CREATE TABLE numbers USING parquet AS SELECT id - 300 n, string(abs(xxhash64(id))) digits FROM range(900);
SELECT n, chr(n), chr(n * 4294967297), ascii(chr(n)), luhn_check(digits) FROM numbers;

-- case: validity and character sets
-- Up to four of the bytes at which the rules of UTF-8 change.
CREATE TABLE t USING parquet AS SELECT id, b, string(b) s FROM (SELECT id, unhex(array_join(transform(sequence(0, int(id % 4)), i ->
  split(if(i = 0, '41 80 C1 C2 C3 DF E0 E1 ED EF F0 F1 F4 F5', '7F 80 8F 90 9F A0 BF 80 8F 90 9F A0 BF C2'), ' ')[pmod(hash(id, i), 14)]), '')) b
  FROM range(0, 4000, 1, 1));
SELECT id, is_valid_utf8(s), make_valid_utf8(s), try_validate_utf8(s), ascii(s || 'aaa'), decode(b, 'ISO-8859-1'),
  encode(decode(b, 'iso-8859-1'), 'ISO-8859-1'), if(is_valid_utf8(s), validate_utf8(s), '-'), if(is_valid_utf8(s), decode(b, 'UTF-8'), '-'),
  to_binary(make_valid_utf8(s), 'utf8'), decode(encode(hex(b), 'US-ASCII'), 'us-ascii') FROM t;
-- declines: invalid UTF-8
SELECT id, encode(s, 'utf-8') FROM t;
-- error: INVALID_UTF8_STRING
SELECT validate_utf8(s) FROM t;

-- case: what does not fit a character set
CREATE TABLE t USING parquet AS SELECT * FROM VALUES ('a', X'61'), ('é', X'C3A9'), ('東', X'E9') AS v(s, b);
-- error: MALFORMED_CHARACTER_CODING
SELECT decode(b, 'UTF-8') FROM t;
-- error: MALFORMED_CHARACTER_CODING
SELECT encode(s, 'ISO-8859-1') FROM t;
-- bridged: Encode.encode(
SELECT encode(s, 'UTF-16') FROM t;
SET spark.sql.legacy.codingErrorAction = true;
-- declines: characters to replace
SELECT s, encode(s, 'US-ASCII'), encode(s, 'ISO-8859-1'), decode(b, 'US-ASCII'), decode(b, 'UTF-8') FROM t;
