package cerium.spark

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate
import org.apache.spark.sql.catalyst.plans.logical.Project
import org.apache.spark.sql.cerium.Expressions
import org.apache.spark.sql.functions.{abs, col}

/** What tests/sql cannot say about expressions: the wording of errors, and what the plugin concludes from a tree. */
class ExpressionSuite extends CeriumSuite {
  private lazy val table: DataFrame = {
    val path = tempDir().resolve("t").toString
    val row = spark.sql("""SELECT -128Y t, 2147483647 i, -9223372036854775808L l, 1e30D d, 1e10F f, true b,
        |  CAST(-12345.67 AS DECIMAL(7,2)) m, CAST('9e37' AS DECIMAL(38,0)) w, DATE'2020-01-01' day, 'a' s""".stripMargin)
    withoutCerium(row.union(row).coalesce(1).write.parquet(path))
    spark.read.parquet(path)
  }

  private val failing = Seq(
    "t + t" -> "BINARY_ARITHMETIC_OVERFLOW",
    "-t" -> "ARITHMETIC_OVERFLOW",
    "1 + i" -> "ARITHMETIC_OVERFLOW",
    "abs(l)" -> "ARITHMETIC_OVERFLOW",
    "l DIV -1" -> "ARITHMETIC_OVERFLOW",
    "d / (i - i)" -> "DIVIDE_BY_ZERO",
    "pmod(m, m - m)" -> "REMAINDER_BY_ZERO",
    "w * w" -> "NUMERIC_VALUE_OUT_OF_RANGE",
    "w / 0.0003" -> "NUMERIC_VALUE_OUT_OF_RANGE",
    "CAST(m AS DECIMAL(3,1))" -> "NUMERIC_VALUE_OUT_OF_RANGE",
    "CAST(d AS DECIMAL(9,1))" -> "NUMERIC_VALUE_OUT_OF_RANGE",
    "CAST(b AS DECIMAL(1,1))" -> "NUMERIC_VALUE_OUT_OF_RANGE",
    "CAST(l AS INT)" -> "CAST_OVERFLOW",
    "CAST(f AS SMALLINT)" -> "CAST_OVERFLOW",
    "CAST(m AS TINYINT)" -> "CAST_OVERFLOW",
    "CAST(w AS BIGINT)" -> "CAST_OVERFLOW",
    "sum(l)" -> "ARITHMETIC_OVERFLOW",
    "sum(w)" -> "ARITHMETIC_OVERFLOW"
  )

  test("errors have Spark's class, message and query context") {
    for ((expression, condition) <- failing) withClue(expression) {
      val query = table.selectExpr(expression)
      val expected = assertFails(runOnSpark(query).outcome, condition)
      val actual = assertSameError(query, condition)
      assert(actual.toString == expected.toString)
    }
  }

  private def canFail(expression: String): Boolean =
    table.selectExpr(expression).queryExecution.optimizedPlan match {
      case Project(Seq(column), _) => Expressions.canFail(column)
      case other => fail(s"Not one column:\n$other")
    }

  test("an expression can fail only if some value makes it") {
    val safe = Seq(
      "m * (1 - m) + i",
      "m / 7",
      "d * d",
      "i % 3",
      "l DIV 2",
      "-m",
      "bigint(i)",
      "int(m)",
      "double(w)",
      "CAST(m AS DECIMAL(6,0))",
      "try_add(i, i)",
      "year(date_add(day, i))",
      "s LIKE '%a%b%'",
      "string(w)"
    )
    assert(safe.filter(canFail).isEmpty)
    val unsafe = Seq(
      "IF(b, i + 1, 0)",
      "m / m",
      "CAST(m AS DECIMAL(5,0))",
      "smallint(m)",
      "int(s)",
      "raise_error(s)",
      "-(day - day)")
    assert((unsafe ++ failing.map(_._1).filterNot(_.startsWith("sum"))).filterNot(canFail).isEmpty)
    withConf("spark.sql.ansi.enabled" -> "false")(assert(!canFail("int(l) + i DIV t + w * w")))
  }

  test("fields of merged subqueries are parameters") {
    table.createOrReplaceTempView("merged")
    val plan = assertSameAsSpark(
      spark.sql("SELECT m + (SELECT sum(m) FROM merged), i = (SELECT max(i) FROM merged) FROM merged"))
    assert(operators(plan, "CeriumProject").exists(_.simpleString(99).contains("Subquery")), plan)
  }

  test("a bloom filter passes exactly the rows that it passes on Spark") {
    val path = tempDir().resolve("keys").toString
    withoutCerium(spark.range(5000).write.parquet(path))
    spark.read.parquet(path).createOrReplaceTempView("keys")
    val registry = spark.sessionState.functionRegistry
    registry.createOrReplaceTempFunction(
      "build",
      args => new BloomFilterAggregate(args(0), args(1), args(2)),
      "built-in")
    registry.createOrReplaceTempFunction("probe", args => BloomFilterMightContain(args(0), args(1)), "built-in")
    for (members <- Seq("id % 50 = 0", "id < 0")) {
      // So small a filter has plenty of false positives.
      val filter = s"SELECT build(xxhash64(id), 100L, 512L) FROM keys WHERE $members"
      val plan = assertSameWithFallback(spark.sql(s"SELECT id, probe(($filter), xxhash64(id)) found FROM keys"))
      assert(operators(plan, "CeriumProject").exists(_.simpleString(99).contains("might_contain")), plan)
    }
  }

  test("an expression too deep for the engine falls back") {
    def nested(depth: Int) = table.select((1 to depth).foldLeft(col("d"))((inner, _) => abs(inner)).as("deep"))
    assertSameAsSpark(nested(199))
    assert(operators(assertSameWithFallback(nested(201)), "Project").nonEmpty)
  }
}
