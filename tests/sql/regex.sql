CREATE TEMP VIEW edges AS SELECT * FROM VALUES (''), ('a'), ('abc'), ('ABC abc'), ('aab,,b;a,'), (',x,'), ('k=7 j=82'), ('end\n'),
  ('end\r\n'), ('end\r'), ('end\n\n'), ('a\nend\r\nb'), ('e\rd'), ('e\u000Bd\u000C'), ('e\u0000d'), ('a.b|c\\d$1'), ('  two  words\t'),
  ('https://user@example.org:8080/a/b?q=1&r=2#top'), ('end\u2028'), ('end\u0085x'), ('é É ß K \u212A'), ('٤٢ 42'), ('日本語,\u3000テキスト'),
  (NULL) AS v(s);

-- case: matching
CREATE TABLE t USING parquet AS SELECT * FROM edges UNION ALL VALUES ('😀'), ('a😀b,😁');
SELECT s, s RLIKE '', s RLIKE 'end$', s RLIKE r'end\Z', s RLIKE r'end\z', s RLIKE r'\r$', s RLIKE '(?m)^end$', s RLIKE '(?m)^$',
  s RLIKE 'e.d', s RLIKE '(?s)e.d', s RLIKE '^.$', s RLIKE '^.{3,5}$', s RLIKE r'^\d+', s RLIKE r'^\w+$', s RLIKE r'e\sd', s RLIKE r'\h',
  s RLIKE r'\v', s RLIKE r'^\W\S', s RLIKE '(?i)^k.*É', s RLIKE '(?i)ß.k.k', s RLIKE '(?i:A)b(?-i)c', s RLIKE '(?i)[^A-b]c',
  s RLIKE r'\Qa.b|\E', s RLIKE r'\x65\00\u0064', s RLIKE r'[\x{1F600}-\x{1F64F}]', s RLIKE r'\uD83D\uDE01', s RLIKE '[]a-]{3}',
  s RLIKE r'^[\w-.]+[^\D7]', s RLIKE r'\p{Punct}\P{Alpha}', s RLIKE 'a++b', s RLIKE 'a*+a', regexp(s, '^(a|b|,)+;'),
  regexp_like(s, '本.') FROM t;
SELECT s FROM t WHERE s RLIKE '^[a-e]' AND NOT s RLIKE 'n';
SELECT s, regexp_extract(s, r'(\w)=(\d+)', 2), regexp_extract(s, '(x)|(a)', 1), regexp_extract(s, '(.)+', 1), regexp_extract(s, '(a.*?)b'),
  regexp_extract(s, r'^(?:(?<scheme>\w+)://)?(?:[^@]*@)?([^:/]+)', 2), regexp_extract(s, '[^ -~]+', 0), regexp_extract(s, 'never', 3),
  regexp_extract_all(s, r'(\w)(=)?', 2), regexp_extract_all(s, '[^,]+', 0), regexp_instr(s, 'b|,'), regexp_instr(s, '$'),
  regexp_substr(s, '[0-9]+') FROM t;
SELECT s, regexp_replace(s, r'(\w)=(\d+)', '$2:$1$10$0'), regexp_replace(s, r'\d', r'\$\\\é'), regexp_replace(s, r'^\s+|\s+$', ''),
  regexp_replace(s, '[^a-z]', ''), regexp_replace(s, 'a', '<>', 2), regexp_replace(s, '(z)?b', '[$1]'), regexp_replace('é.é', 'é', substr(s, 1, 3))
  FROM t WHERE NOT contains(s, '😀') OR s LIKE 'a%';
SELECT s, split(s, ','), split(s, ',', 2), split(s, ',', 1), split(s, ',', 0), split(s, r'\|'), split(s, r'\s+'), split(s, '[,;]', 3),
  split(s, ''), split(s, '', 2), split(s, '.'), split(s, ',,'), split(s, '😀'), split('a,b c', s) FROM t WHERE s NOT LIKE '%$%' AND s NOT LIKE '%?%';

-- case: empty matches and lookarounds
CREATE TABLE t USING parquet AS SELECT * FROM edges;
SELECT s, regexp_replace(s, 'a*', '-'), regexp_replace(s, '', '.'), regexp_replace(s, '$', '!'), regexp_replace(s, '(?m)^|$', '|'),
  regexp_replace(s, '^.', '_', 2), regexp_replace(s, 'x*?', '-', 9), regexp_extract_all(s, 'b?', 0), split(s, 'b*'), split(s, '(?=,)'),
  split(s, '(?<=^|,)', 3), split(s, '(?!^)'), s RLIKE r'(.)\1', regexp_replace(s, r'(\w)\1+', '$1'),
  s RLIKE r'(?<![a-z]{2})\d' FROM t;
CREATE TABLE ascii USING parquet AS SELECT * FROM t WHERE s RLIKE r'^\p{ASCII}*\z';
SELECT s, regexp_replace(s, r'\b', '|'), regexp_extract_all(s, r'\B\w', 0), regexp_replace(s, r'\b\w', '_', 2) FROM ascii;
CREATE TABLE latin USING parquet AS SELECT char(id) || 'Жω' s FROM range(256);
SELECT s, regexp_replace(s, r'[^\p{L}\p{N}]', ''), s RLIKE r'^\p{Lu}', s RLIKE r'^[\p{P}\p{S}\p{Z}]', s RLIKE r'^\P{Ll}', s RLIKE r'^\s',
  s RLIKE r'^\h', s RLIKE r'^\V', s RLIKE r'^\p{Punct}', s RLIKE r'^\P{Cntrl}', s RLIKE r'^\p{Graph}', s RLIKE '(?i)^[@-C_-bé]' FROM latin;

-- case: what Spark's code takes
CREATE TABLE t USING parquet AS SELECT * FROM edges UNION ALL VALUES ('😀o😀'), ('abab-ac'), (string(X'61FF2C63')), (string(X'61EDA080'));
-- declines: invalid UTF-8, halves of characters, and patterns outside the subset
SELECT s, s RLIKE 'a.,', split(s, ','), regexp_replace(s, 'o*', '-'), regexp_replace(s, '.', '-', 2), regexp_replace(s, r'\b', '|'),
  split(s, '(?!^)'), s RLIKE '[a-z&&[^a]]', s RLIKE '(?iu)É', s RLIKE r'\p{IsHan}', s RLIKE r'^\p{L}', split(s, r'\R'),
  regexp_extract(s, '(a*)*b', 1), regexp_extract(s, '(?:(a)b)*a', 1), regexp_extract(s, '(?=(a))x|c', 1), s RLIKE '(?<=a{1,2})b',
  s RLIKE '(?>.+?b?)c', s RLIKE '(a|ab){2}+',
  regexp_replace(s, '(?<x>a)', '${x}!'), regexp_replace(s, '$', '!', 5), regexp_replace(s, 'a', string(X'FF')) FROM t;
CREATE TABLE hard USING parquet AS SELECT repeat('a', 40) || '!b' s;
-- declines: too much backtracking
SELECT s RLIKE '^(a|aa)+b' FROM hard;
-- error: INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX
SELECT regexp_extract(s, '(a)', 2) FROM t;
-- error: INVALID_PARAMETER_VALUE.PATTERN
SELECT regexp_extract_all(s, '(a', 1) FROM t;
-- error: INVALID_REGEXP_REPLACE
SELECT regexp_replace(s, '(a)', '$2') FROM t;
-- error: INVALID_REGEXP_REPLACE
SELECT regexp_replace(s, 'a', '\\') FROM t;
CREATE TABLE guarded USING parquet AS SELECT * FROM VALUES ('ab', '(b)'), (repeat('ab', 500000), '(') AS v(s, p);
SELECT CASE WHEN length(s) < 9 THEN regexp_extract(s, p) END, length(s) < 9 AND s RLIKE '^(a|b)*$' FROM guarded;

-- case: patterns from subqueries
CREATE TABLE t USING parquet AS SELECT /*+ COALESCE(1) */ * FROM edges;
CREATE TABLE conf USING parquet AS SELECT r'=(\d+)' plain, '([a-z&&[^k]])=' odd, '(' bad, string(NULL) absent, '%b_' pattern;
SELECT s, regexp_extract(s, (SELECT plain FROM conf), 1), regexp_extract(s, (SELECT absent FROM conf), 1), s LIKE (SELECT pattern FROM conf),
  split(s, (SELECT plain FROM conf)), CASE WHEN s = 'never' THEN regexp_extract(s, (SELECT bad FROM conf), 1) END FROM t;
-- declines: an intersection of classes
SELECT s, regexp_extract(s, (SELECT odd FROM conf), 1) FROM t;
-- error: INVALID_PARAMETER_VALUE.PATTERN
SELECT regexp_extract(s, (SELECT bad FROM conf), 1) FROM t;

-- case: random patterns
-- Each pattern serves enough rows to be compiled to machine code part of the way through them.
CREATE TEMP VIEW parts AS SELECT
  array('a', 'b', 'B', 'é', '.', '[ab]', '[^a]', r'\d', r'\W', r'\s', r'[^\n,]', '(a|ab)', '(?:b|,a)', '(.b)', r'(\w+,)', '(?i:b)') atoms,
  array('', '', '', '?', '*', '+', '??', '*?', '+?', '{2}', '{1,2}', '{0,2}?') counts,
  array('', '', '', '', '|', '^', '$', '(?m)$', '(?m)^', '(?s)', '(?i)', '(?=a)', '(?!b)', '(?<=a)', '(?<!,)') joints,
  array('a', 'a', 'b', 'b', 'B', ',', ' ', '1', '\n', '\r', 'é', 'ab') letters;
CREATE TABLE t USING parquet AS SELECT
  '(' || array_join(transform(sequence(0, pmod(hash(id DIV 40), 3)), i -> joints[pmod(hash(id DIV 40, i, 1), 15)] ||
    atoms[pmod(hash(id DIV 40, i, 2), 16)] || counts[pmod(hash(id DIV 40, i, 3), 12)]), '') || ')' p,
  array_join(transform(sequence(0, pmod(hash(id), 12)), i -> letters[pmod(hash(id, i), 12)]), '') s, int(id % 4) n
  FROM range(0, 16000, 1, 2), parts;
SELECT p, s, s RLIKE p, regexp_instr(s, p), regexp_extract_all(s, p, 1), regexp_replace(s, p, '<$1>'), split(s, p, n) FROM t;
CREATE TABLE skipped USING parquet AS SELECT 'baa' || id s FROM range(0, 200, 1, 1);
SELECT s RLIKE '(?:a|baa)x*a', s RLIKE '(?=b)x?b' FROM skipped;

-- case: like with any pattern
CREATE TABLE t USING parquet AS SELECT * FROM (SELECT * FROM edges UNION ALL VALUES ('40%'), ('a#c'), ('a😀c'), (string(X'61FF63'))),
  VALUES (''), ('%'), ('a_c'), ('%b%,'), ('40#%'), ('a##c'), (r'%\\%'), ('e%_\n'), ('%テ_ス%'), (NULL) AS v(p);
SELECT s, p, s LIKE p, s LIKE p ESCAPE '#', 'abc' NOT LIKE p FROM t;
SELECT DISTINCT s, s LIKE ANY ('a_c', '%,_,', 'e%'), s LIKE ALL ('%a%b%', '_%'), s NOT LIKE ANY ('a_c', '%b_'), s NOT LIKE ALL ('a_c', '_'),
  s LIKE ANY ('a_c', NULL), s LIKE ALL ('a_c', NULL), concat(s, 'x') LIKE ANY ('a%'), concat(s, 'x') NOT LIKE ALL ('%cx', NULL) FROM t;
CREATE TABLE ascii USING parquet AS SELECT * FROM t WHERE concat(s, p) RLIKE r'^\p{ASCII}*\z';
SELECT s, p, s ILIKE p, s ILIKE 'A_C%', s ILIKE ANY ('%B_', 'K%') FROM ascii;
-- declines: U+FFFD also matches invalid bytes
SELECT s, s LIKE 'a\uFFFD_', 'a\uFFFDc' LIKE s ESCAPE '!' FROM t WHERE p = '%';
-- error: INVALID_FORMAT.ESC_IN_THE_MIDDLE
SELECT s LIKE p ESCAPE 'a' FROM t WHERE p = 'a##c';
-- error: INVALID_FORMAT.ESC_AT_THE_END
SELECT s LIKE p ESCAPE 'c' FROM t WHERE p = 'a_c';
