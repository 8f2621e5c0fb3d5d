-- case: xxhash64
CREATE TABLE t USING parquet AS SELECT id, id % 2 = 0 b, tinyint(-id) t, int(id * -99) i, date_from_unix_date(int(id)) dt,
  timestamp_micros(id) ts, CAST(-id / 8 AS DECIMAL(5,3)) s, CAST(pow(-3, id) AS DECIMAL(38,0)) w, repeat('é.', int(id)) x,
  double(element_at(array('NaN', '-0.0', '1.5', NULL), int(id % 4) + 1)) d FROM range(70);
SELECT id, xxhash64(id), xxhash64(b), xxhash64(t), xxhash64(i), xxhash64(dt), xxhash64(ts), xxhash64(s), xxhash64(w), xxhash64(x),
  xxhash64(-d), xxhash64(float(d)), xxhash64(d, x, NULL, 'a', id) FROM t;
