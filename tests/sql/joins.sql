-- matrix: spark.sql.autoBroadcastJoinThreshold = 10m, -1
CREATE TABLE l USING parquet AS SELECT * FROM VALUES
  (1, 10L, 'one', 1.50, 0.0D, DATE '2020-01-01'), (1, 11L, 'uno, with a longer text', 1.50, -0.0D, DATE '2020-01-02'),
  (2, 20L, 'two', 2.25, double('NaN'), NULL), (NULL, 30L, NULL, NULL, NULL, DATE '2020-01-03'),
  (-2147483648, NULL, '', -1.00, 4.5D, DATE '1969-12-31'), (2147483647, 50L, 'max', 9.99, 1e300D, DATE '2020-01-01')
  AS v(k, n, s, d, f, day);
CREATE TABLE r USING parquet AS SELECT * FROM VALUES
  (1, 11L, 'one', 1.50, 0.0D, DATE '2020-01-01'), (1, 5L, 'uno, with a longer text', 2.25, double('NaN'), NULL),
  (3, 20L, 'three', 3.00, 7.0D, DATE '2020-01-03'), (NULL, NULL, NULL, NULL, NULL, NULL),
  (-2147483648, 50L, '', -1.00, 4.5D, DATE '1969-12-31')
  AS v(k, n, s, d, f, day);

-- case: key types
SELECT * FROM l JOIN r ON l.k = r.k;
SELECT * FROM l JOIN r ON l.s = r.s;
SELECT * FROM l JOIN r ON l.d = r.d;
SELECT * FROM l JOIN r ON CAST(l.d AS decimal(30, 4)) = CAST(r.d AS decimal(30, 4));
SELECT * FROM l JOIN r ON l.f = r.f;                         -- The zeros match each other, and so do NaNs.
SELECT * FROM l JOIN r ON l.k = r.k AND l.day = r.day;
SELECT * FROM l JOIN r ON l.k = r.k AND l.s = r.s AND l.n = r.n;
SELECT * FROM l JOIN r ON l.k <=> r.k;
SELECT * FROM l JOIN r ON l.n - 9 = r.k;
SELECT count(*) FROM l JOIN r ON l.k = r.k;

-- case: subqueries that become joins
SELECT * FROM l WHERE k IN (SELECT k FROM r);
SELECT * FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.n <> l.n);
SELECT * FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.n > l.n);
SELECT * FROM l WHERE n = 20 OR EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.n > l.n);
SELECT k, (SELECT max(n) FROM r WHERE r.k = l.k) FROM l;
SELECT k FROM l INTERSECT SELECT k FROM r;
SELECT s FROM l EXCEPT SELECT s FROM r;

-- case: not in
-- matrix: spark.sql.adaptive.enabled = true, false
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r);             -- A null among the candidates leaves nothing.
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r WHERE n > 0);
SELECT * FROM l WHERE k NOT IN (SELECT k FROM r WHERE n > 99); -- No candidates leave even the null.
SELECT * FROM l WHERE s NOT IN (SELECT s FROM r WHERE n > 0);

-- case: empty sides
-- set: spark.sql.adaptive.enabled = false
SELECT * FROM l JOIN (SELECT * FROM r WHERE n > 99) e ON l.k = e.k;
SELECT * FROM l LEFT JOIN (SELECT * FROM r WHERE n > 99) e ON l.k = e.k;
SELECT * FROM (SELECT * FROM r WHERE n > 99) e FULL JOIN l ON l.k = e.k;
SELECT * FROM l LEFT ANTI JOIN (SELECT * FROM r WHERE n > 99) e ON l.k = e.k;

-- case: chains
SELECT * FROM l a JOIN r b ON a.k = b.k JOIN l c ON b.k = c.k LEFT JOIN r d ON c.n = d.n;
SELECT * FROM l a FULL JOIN r b ON a.k = b.k FULL JOIN l c ON b.s = c.s;
SELECT * FROM (SELECT k, n FROM l UNION ALL SELECT k, n FROM r) u JOIN r USING (k);
