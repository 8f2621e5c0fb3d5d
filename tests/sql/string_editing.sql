-- Seeded texts from few pieces, so that parts meet and overlap. `odd` has invalid UTF-8 too, but no cut character at its end,
-- where Spark reads whatever follows the string.
CREATE TEMP VIEW pieces AS SELECT id, array('a', 'a', 'b', 'ab', ' ', ' ', ',', 'é', '東', '😀') p,
  array(string(X'C3'), string(X'A9'), string(X'E2'), string(X'F09F'), string(X'FF'), 'a', ' ', ',', 'é', '東') q,
  sequence(0, pmod(hash(id), if(id % 5 = 0, 90, 9))) places, if(id % 3 = 0, 7, 10) kinds FROM range(0, 3000, 1, 1);
CREATE TABLE t USING parquet AS SELECT int(id) id,
  if(id % 41 = 0, NULL, array_join(slice(transform(places, i -> p[pmod(hash(id, i), kinds)]), 2, 99), '')) s,
  array_join(transform(places, i -> q[pmod(hash(id, i), 10)]), '') || 'a a' odd,
  if(id % 43 = 0, NULL, if(id % 11 = 0, '', p[pmod(hash(id, 'a'), 10)] || if(id % 2 = 0, '', p[pmod(hash(id, 'b'), 10)]))) part,
  q[pmod(hash(id, 'a'), 10)] || q[pmod(hash(id, 'b'), 10)] odd_part,
  if(id % 47 = 0, NULL, pmod(hash(id, 'n'), 24) - 6) n, if(id % 53 = 0, NULL, pmod(hash(id, 'k'), 9) - 4) k,
  array(-2147483648, -2147483647, -1, 0, 1, 3, 2147483647)[int(id % 7)] edge,
  binary(if(id % 13 = 0, '', odd)) b, binary(part) b_part FROM pieces;

-- case: trim, locate and replace
SELECT id, trim(s), ltrim(s), rtrim(s), btrim(s, part), trim(LEADING part FROM s), trim(TRAILING part FROM s), trim(BOTH 'a é' FROM s),
  instr(s, part), locate(part, s), locate(part, s, n), position('ab' IN s), locate('a', s, edge), find_in_set(part, s), find_in_set('', s),
  substring_index(s, part, k), substring_index(s, 'aa', 2), substring_index(s, ',', -1), replace(s, part), replace(s, part, '<é>'),
  replace(s, 'a', part), replace('a constant, ab', part, s), reverse(s), ascii(s), ascii(part) FROM t;
SELECT id, trim(odd), btrim(odd, odd_part || 'a '), rtrim(odd_part, odd_part || odd || odd_part), ltrim('é東', odd), instr(odd, odd_part),
  instr(s, odd_part), locate(part, odd, n), locate(string(X'A9'), odd, k), find_in_set(odd_part, odd), substring_index(odd, odd_part, k),
  replace(odd, odd_part, '?'), reverse(odd || odd_part), ascii(odd), length(odd || odd_part) FROM t;
SELECT id, split_part(s, part, if(k = 0, 1, k)), split_part(s, ',', 1), split_part(s, ',', -2), split_part('a,b', part, 2) FROM t;
-- declines: invalid UTF-8
SELECT id, split_part(odd, ',', 2), split_part(s, odd_part, 1), split_part(odd, '', 1) FROM t;
-- error: INVALID_INDEX_OF_ZERO
SELECT split_part(s, ',', k) FROM t;
-- error: java.lang.NegativeArraySizeException
SELECT substring_index(s, ',', edge) FROM t;

-- case: pad, repeat and overlay
SELECT id, lpad(s, n), rpad(s, n), lpad(s, n, part), rpad(s, n, part), lpad(odd, n, 'ñ·'), rpad(part, 5 * n, odd), lpad(part, 300, '0'),
  repeat(s, k), repeat(part, n), repeat(s, 3), space(n), overlay(s, part, n), overlay(s, part, n, k), overlay(odd, '##', k, n),
  overlay(s, part, edge, k), overlay(s, part, k, edge), right(s, n), left(odd, n), lpad(b, abs(n), b_part), rpad(b, abs(n), b_part),
  lpad(b, 7), rpad(b, 7), substring(b, n, k), substring(b, k), substring(b, edge, abs(n)), substring(b, n + 6, edge), left(b, n),
  overlay(b, b_part, n), overlay(b, b_part, edge, k), overlay(b, b_part, k, edge) FROM t;
-- Rows that Spark does not evaluate ask for gigabytes, and so do entries of the dictionary.
SELECT id, if(edge < 5, repeat(s, edge), '-'), if(edge < 5, space(edge), '-'), if(edge BETWEEN -1 AND 5, lpad('é', edge, 'ab'), '-'),
  if(id < 0, rpad('', (SELECT max(edge) FROM t)), '-') FROM t;
-- error: java.lang.ArithmeticException
SELECT repeat('abc', edge) FROM t;
-- error: java.lang.NegativeArraySizeException
SELECT lpad(b, n, b_part) FROM t;
SELECT sum(octet_length(repeat(part, 20000))), sum(length(rpad(s, 9000 * n, part))) FROM t WHERE id < 99;
CREATE TABLE fixed (id INT, c CHAR(6), v VARCHAR(6)) USING parquet;
INSERT INTO fixed SELECT id, left(s, 6), left(s, 6) FROM t;
SELECT id, c, length(c), c = 'ab', c IN ('a', 'é'), c = v FROM fixed;

-- case: concat_ws and elt
-- matrix: spark.sql.ansi.enabled = true, false
CREATE TEMP VIEW lists AS SELECT /*+ REPARTITION(1) */ * FROM VALUES (1, '-', array('a', NULL, 'a longer element, é')), (2, NULL, array('b')),
  (3, '', array()), (4, '→', NULL), (5, ', ', array(NULL, NULL)), (6, '+', array('', '')) AS v(id, glue, a);
SELECT id, concat_ws(glue, a), concat_ws('|', a, glue, a, array('x', NULL), CAST(NULL AS ARRAY<STRING>)), concat_ws(glue, array('x', 'y')),
  concat_ws(glue) FROM lists;
SELECT id, concat_ws(part, s, NULL, odd, part), concat_ws('', s, part), concat_ws('::', part, string(n)), elt(pmod(n, 3) + 1, s, part, NULL),
  elt(pmod(id, 2) + 1, b, b_part), elt(pmod(id, 2) + 1, string(id DIV (1 - id % 2)), string(id DIV (id % 2))) FROM t;
-- ansi-error: INVALID_ARRAY_INDEX
SELECT id, elt(k, s, part), elt(edge, 'a') FROM t;

-- case: levenshtein and soundex
CREATE TABLE pairs USING parquet AS SELECT id, s, odd, n, edge, lag(s, 15) OVER (ORDER BY id) other, overlay(s, part, n, 2) near,
  translate(substr(md5(string(id)), 1, int(id % 9)), '0123456789', 'HwlMr-étSk') name FROM t;
SELECT id, levenshtein(s, other), levenshtein(s, near), levenshtein(odd, s), levenshtein(s, other, n), levenshtein(near, s, n - 3),
  levenshtein(odd, near, edge), levenshtein(s, 'abba'), soundex(name), soundex(odd) FROM pairs;
