-- Valid text, then stray, overlong, cut and surrogate sequences.
CREATE TABLE t USING parquet AS SELECT * FROM VALUES (''), ('a'), ('abc'), ('a%c'), ('a_c'), ('a\\c'), ('a\nc'), ('aéc'), ('a😀c'),
  ('twelve bytes'), ('日本語のテキスト, and then some ASCII'), ('the special deposits and packages sleep; requests haggle'),
  ('requests before special'), (NULL), (string(X'61FF63')), (string(X'6180806300')), (string(X'61E0808063')),
  (string(X'61E2826363')), (string(X'61EDA08063')), (string(X'61F09F98636363')), (string(X'61F490808063')) AS v(s);

-- case: like
SELECT s, s LIKE '%special%requests%', s NOT LIKE 'a%c', s LIKE 'a_c', s LIKE 'a__c', s LIKE 'a___c', s LIKE 'a____c', s LIKE '%_c_',
  s LIKE '_%_%_', s LIKE 'a\\%c', s LIKE 'a\\_%', s LIKE '%\\\\%', s LIKE 'a#%c' ESCAPE '#', s LIKE '%の_キ%', s LIKE '%%',
  s LIKE 'a%a', s LIKE '%a%c%c', s LIKE '%e_ue%s' FROM t;

-- case: search
CREATE TABLE p USING parquet AS SELECT a.s, b.part FROM t a, VALUES (''), ('a'), ('c'), ('é'), ('haggle'), ('twelve bytes'),
  ('deposits and packages'), (string(X'80')), (NULL) AS b(part);
SELECT s, part, startswith(s, part), endswith(s, part), contains(s, part), concat(s, part), concat(part, '-', s, part),
  contains('a constant', part) FROM p;

-- case: substring and length
CREATE TABLE p USING parquet AS SELECT * FROM t, VALUES (0), (1), (2), (9), (-1), (-4), (-100), (2147483647), (-2147483648), (NULL)
  AS a(position), VALUES (0), (2), (-1), (13), (99), (2147483647), (-2147483648) AS b(chars);
SELECT s, position, chars, substring(s, position, chars), substring(s, position), left(s, chars), right(s, 3) FROM p;
SELECT s, length(s), octet_length(s), bit_length(s), substring(s, 1, 2) IN ('ab', 'aé') FROM t;
CREATE TABLE b USING parquet AS SELECT binary(s) b FROM t;
SELECT b, length(b), octet_length(b), bit_length(b), concat(b, X'00FF', b), startswith(b, X'61'), endswith(b, X'6300'),
  contains(b, X'80') FROM b;
