package cerium.spark.compare

import cerium.spark.SparkSuite

/** Each test plays the other engine with a second query, whose outcome is compared as if it were the first one's. */
class ComparerSuite extends SparkSuite {
  private val Table = "VALUES (1, 'a'), (2, 'b'), (2, 'c'), (2, 'd'), (3, 'e') AS t(k, v)"

  private def outcome(sql: String) = Outcome.of(spark.sql(sql).queryExecution)

  private def difference(sql: String, other: String): Option[String] =
    Comparer.difference(spark.sql(sql).queryExecution, outcome(sql), outcome(other))

  /** Whether the one-letter rows in `letters` are an answer to a query that selects `v`. */
  private def accepts(sql: String, letters: String): Boolean =
    difference(sql, letters.map(letter => s"('$letter')").mkString("SELECT v FROM VALUES ", ", ", " AS t(v)")).isEmpty

  test("names, types and nullability must agree") {
    assert(difference("SELECT 1 AS a", "SELECT 1 AS a").isEmpty)
    for (other <- Seq("1 AS b", "1L AS a", "nullif(1, 2) AS a"))
      assert(difference("SELECT 1 AS a", s"SELECT $other").exists(_.contains("schema")), other)
  }

  test("values must agree bit for bit, at any depth") {
    val pairs = Seq(
      "0.0D" -> "-0.0D",
      "1.0D" -> "1.0000000000001D",
      "array(named_struct('x', 0.0F))" -> "array(named_struct('x', -0.0F))",
      "string(X'FE')" -> "string(X'FF')",
      "'a' COLLATE UTF8_LCASE" -> "'A' COLLATE UTF8_LCASE",
      "map(1, X'00')" -> "map(1, X'01')",
      "1.10" -> "1.11",
      "nullif(0, 1)" -> "nullif(0, 0)",
      "double('NaN')" -> "double('Infinity')"
    )
    for ((value, other) <- pairs) {
      assert(difference(s"SELECT $value AS a", s"SELECT $value AS a").isEmpty, value)
      assert(difference(s"SELECT $value AS a", s"SELECT $other AS a").exists(_.contains("1 missing")), value)
    }
  }

  test("only what derives from a floating-point aggregate has a tolerance") {
    def over(value: String, query: String) = s"WITH t AS (SELECT * FROM VALUES (double('$value')) AS t(x)) $query"
    def differs(query: String, other: String) = difference(over("1", query), over(other, query)).nonEmpty
    for (query <- Seq(
        "SELECT sum(x) FROM t",
        "SELECT array(a * 2) FROM (SELECT avg(x) AS a FROM t)",
        "SELECT (SELECT sum(x) FROM t) AS a",
        "SELECT 5D AS a UNION ALL SELECT sum(x) FROM t"
      )) {
      assert(!differs(query, "1.0000000001"), query)
      assert(differs(query, "1.00000001"), query)
      assert(differs(query, "Infinity"), query)
    }
    assert(differs("SELECT max(x) FROM t", "1.0000000001"))
    assert(differs("SELECT x, sum(x) FROM t GROUP BY x", "1.0000000001"))
  }

  test("without ORDER BY, order is free but duplicates count") {
    assert(accepts(s"SELECT v FROM $Table", "edcba"))
    for (letters <- Seq("abcd", "abcdd", "abcdee")) assert(!accepts(s"SELECT v FROM $Table", letters), letters)
  }

  test("under ORDER BY only ties may move, even if the key is not selected") {
    val query = s"WITH u AS (SELECT * FROM $Table) SELECT v FROM u ORDER BY -k"
    assert(accepts(query, "edbca"))
    for (letters <- Seq("debca", "ebcad", "ebbca")) assert(!accepts(query, letters), letters)
    assert(accepts("SELECT v FROM VALUES (0D, 'a'), (-0D, 'b') AS t(k, v) ORDER BY k", "ba"))
  }

  test("LIMIT and OFFSET may keep any of the rows that tie at their edges") {
    val limit = s"SELECT v FROM $Table ORDER BY k LIMIT 3"
    assert(accepts(limit, "adb"))
    for (letters <- Seq("bcd", "abe", "add", "ab")) assert(!accepts(limit, letters), letters)

    val offset = s"SELECT v FROM $Table ORDER BY k LIMIT 2 OFFSET 3"
    assert(accepts(offset, "be"))
    for (letters <- Seq("ae", "bc")) assert(!accepts(offset, letters), letters)

    assert(accepts(s"SELECT v FROM $Table LIMIT 2", "ec"))
    assert(!accepts(s"SELECT v FROM $Table LIMIT 2", "ez"))
  }

  test("errors must have the same condition") {
    assert(difference("SELECT 1 / 0", "SELECT 2 / 0").isEmpty)
    assert(difference("SELECT 1 / 0", "SELECT int('x')").exists(_.contains("CAST_INVALID_INPUT")))
    assert(difference("SELECT 1 / 0", "SELECT 1").exists(_.contains("DIVIDE_BY_ZERO")))
    assert(difference("SELECT 1", "SELECT 1 / 0").exists(_.contains("DIVIDE_BY_ZERO")))
  }
}
