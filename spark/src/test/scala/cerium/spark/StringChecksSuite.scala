package cerium.spark

import org.apache.spark.sql.{DataFrame, Encoders}
import org.apache.spark.sql.catalyst.expressions.{Alias, Empty2Null, Expression}
import org.apache.spark.sql.catalyst.plans.logical.Project
import org.apache.spark.sql.catalyst.util.CharVarcharUtils.stringLengthCheck
import org.apache.spark.sql.classic.Dataset
import org.apache.spark.sql.types.{CharType, VarcharType}

/** What Spark puts only in front of a write, and so no query in tests/sql can hold. */
class StringChecksSuite extends CeriumSuite {
  private lazy val table: DataFrame = {
    val path = tempDir().resolve("t").toString
    val rows = spark.sql("""SELECT * FROM VALUES (''), (NULL), ('é'), ('abc'), ('東京駅   '), ('a     '), ('    '),
        |  (string(X'E2202020')), (string(X'6162E2202020')), (' abc'), ('ab c ') AS v(s)""".stripMargin)
    withoutCerium(rows.write.parquet(path))
    spark.read.parquet(path)
  }

  private def applied(rows: DataFrame, function: Expression => Expression): DataFrame = {
    val input = rows.queryExecution.analyzed
    val plan = Project(Seq(Alias(function(input.output.head), "checked")()), input)
    new Dataset(rows.queryExecution.sparkSession, plan, Encoders.row(plan.schema))
  }

  for (limited <- Seq(CharType(3), VarcharType(3))) test(s"a value for ${limited.sql} may lose only spaces") {
    assertSameAsSpark(applied(table.where("s IS NULL OR s NOT IN (' abc', 'ab c ')"), stringLengthCheck(_, limited)))
    assertSameError(applied(table, stringLengthCheck(_, limited)), "EXCEED_LIMIT_LENGTH")
  }

  test("an empty partition value becomes null") {
    assertSameAsSpark(applied(table, Empty2Null(_)))
  }
}
