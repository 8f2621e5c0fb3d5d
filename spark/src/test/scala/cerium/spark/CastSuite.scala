package cerium.spark

import org.apache.spark.sql.{DataFrame, Encoders, classic}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull
import org.apache.spark.sql.catalyst.plans.logical.Project
import org.apache.spark.sql.types.{DataType, DecimalType, IntegerType}

/** The conversions that Spark adds for `show` and for inserts, which a query cannot spell. */
class CastSuite extends CeriumSuite {
  private lazy val rows: DataFrame = spark.sql("""SELECT /*+ REPARTITION(1) */ * FROM VALUES
      |  (1L, 1.5D, 0.00000001, 'a', X'00FF1a', NULL, array(0.25D, NULL), named_struct('a', 1, 'b', X'41', 'c', map('k', 'v'))),
      |  (3000000000L, -1e10D, 0, '', X'', NULL, array(), named_struct('a', NULL, 'b', NULL, 'c', map('k', NULL))),
      |  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""".stripMargin)
  private lazy val columns = rows.queryExecution.analyzed.output

  private def select(results: Expression*): DataFrame = {
    val plan = Project(results.map(Alias(_, "c")()), rows.queryExecution.analyzed)
    new classic.Dataset(spark.asInstanceOf[classic.SparkSession], plan, Encoders.row(plan.schema))
  }

  test("values are shown as Spark shows them") {
    assertSameAsSpark(select(columns.map(ToPrettyString(_, Some("UTC"))): _*))
  }

  test("an insert's checks fail as Spark's do") {
    def inserted(to: DataType) = CheckOverflowInTableInsert(Cast(columns.head, to, None, EvalMode.ANSI), "c")
    val guarded = If(IsNull(columns.head), Literal(null, columns.last.dataType), AssertNotNull(columns.last))
    assertSameAsSpark(select(inserted(DecimalType(10, 0)), guarded))
    assertSameError(select(inserted(IntegerType)), "CAST_OVERFLOW_IN_TABLE_INSERT")
    assertSameError(select(AssertNotNull(columns.last)), "NOT_NULL_ASSERT_VIOLATION")
  }
}
