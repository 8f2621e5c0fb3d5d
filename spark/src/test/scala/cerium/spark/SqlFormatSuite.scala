package cerium.spark

import java.nio.file.Files

/** A statement that the reader dropped would be a test that never runs. */
class SqlFormatSuite extends SparkSuite {
  private def parse(lines: String*): Seq[SqlCase] =
    SqlFile.cases(Files.writeString(tempDir().resolve("t.sql"), lines.mkString("\n")))

  test("statements span lines and carry the declarations before them") {
    val cases = parse(
      "-- error: OOPS",
      "SELECT ';',",
      "  -- A comment; with a semicolon;",
      "  2; -- It's why",
      "",
      "-- bridged: f(INT)",
      "SELECT '; --';",
      "-- fallback: no such thing",
      "INSERT INTO t VALUES (1);"
    )
    assert(
      cases.flatMap(_.statements) == Seq(
        SqlStatement("t.sql:2", "SELECT ';',\n  2", error = Some("OOPS")),
        SqlStatement("t.sql:7", "SELECT '; --'", bridged = Some("f(INT)")),
        SqlStatement("t.sql:9", "INSERT INTO t VALUES (1)", fallback = Some("no such thing"))
      ))
    assert(cases.flatMap(_.statements).map(_.isQuery) == Seq(true, true, false))
  }

  test("every case starts from what precedes the first, and matrices multiply") {
    val cases = parse(
      "-- matrix: a = 1, 2",
      "SELECT 0;",
      "-- case: first",
      "-- matrix: b = x, y",
      "SELECT 1;",
      "-- case: second",
      "-- set: a=3,4",
      "SELECT 2;")
    assert(cases.map(_.statements.map(_.text.last).mkString) == Seq("01", "02"))
    assert(cases.head.runs.map(_._2.map(_._2).mkString) == Seq("1x", "1y", "2x", "2y"))
    assert(cases.last.runs == Seq("t: second" -> Seq("a" -> "3,4")))
  }

  test("a malformed file is refused, naming the line") {
    for (lines <- Seq(Seq("SELECT 1"), Seq("SELECT 1", "-- case: next", "SELECT 2;"), Seq("-- set: a")))
      assert(intercept[IllegalArgumentException](parse(lines: _*)).getMessage.startsWith("t.sql:1: "))
  }
}
