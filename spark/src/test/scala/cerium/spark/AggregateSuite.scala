package cerium.spark

import org.apache.spark.SparkConf
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.cerium.CeriumAggregateExec

/** Aggregates and sorts beyond what tests/sql can say: with their steps on different engines, and in little memory. */
class AggregateSuite extends CeriumSuite {
  override protected def sparkConf: SparkConf = super.sparkConf
    .set("spark.memory.offHeap.enabled", "true")
    .set("spark.memory.offHeap.size", "16m")
    .set("spark.buffer.pageSize", "1m")

  private def table(name: String, query: String): Unit = withoutCerium {
    val folder = tempDir().resolve(name).toString
    spark.sql(query).write.parquet(folder)
    spark.read.parquet(folder).createOrReplaceTempView(name)
  }

  override protected def beforeAll(): Unit = {
    // Group 0 has only nulls, and the sums of group 1 overflow.
    table(
      "small",
      """SELECT id % 5 g, nullif(id % 7, 3) u, if(id % 5 = 0, NULL, id) l, if(id % 5 = 1, 9223372036854775807, l) huge,
        |  CAST(l / 7 AS DECIMAL(15,2)) m, if(id % 5 = 1, 9e37BD, l) wide, l / 4 d, repeat('s', l % 20) s
        |FROM range(0, 200, 1, 3)""".stripMargin
    )
    table("large", "SELECT id, hash(id) % 200000 k, md5(string(k)) s FROM range(0, 800000, 1, 2)")
  }

  private def aggregates(plan: SparkPlan): Seq[SparkPlan] = operators(plan).filter(_.isInstanceOf[BaseAggregateExec])

  // Each of these keeps on Spark the step that evaluates it: an argument of first() that can fail, and a random result.
  for ((sparkStep, argument, result) <- Seq(("partial", "g - g", "0"), ("final", "0", "count(*) > rand(1) - 1"));
    keys <- Seq("GROUP BY g", ""); extra <- Seq("1", "min(s), max(s)", "count(DISTINCT u)"))
    test(s"buffers agree with Spark's $sparkStep step: $extra $keys") {
      val plan = assertSameWithFallback(spark.sql(s"""
        |SELECT first($argument, true), $result, $extra, count(l), sum(l), try_sum(huge), sum(d), sum(m), try_sum(wide), avg(l), avg(m),
        |  min(m), max(d), first(g * 0D), last(l * 0D, true), sum(m) FILTER (WHERE u = 9)
        |FROM small $keys""".stripMargin))
      assert(aggregates(plan).map(_.isInstanceOf[CeriumAggregateExec]).toSet == Set(true, false), plan)
    }

  private def withOneReducer[T](body: => T): T = withConf("spark.sql.shuffle.partitions" -> "1")(body)

  test("an aggregate spills") {
    val plan = withOneReducer(assertSameAsSpark(
      "SELECT count(*), sum(n * k), max(least) FROM (SELECT s, min(k) k, count(*) n, min(id) least FROM large GROUP BY s)"))
    assert(metric(plan, "CeriumAggregate", "spillSize") > 0)
  }

  test("DISTINCT stays exact while its other steps flush") {
    val plan = withOneReducer(assertSameAsSpark("SELECT id % 2, count(DISTINCT s), sum(k) FROM large GROUP BY 1"))
    assert(metric(plan, "CeriumAggregate", "spillSize") > 0)
  }

  test("a sort spills, and shares its memory with a window on Spark") {
    val plan = withOneReducer(withholding("WindowExec")(assertSameWithFallback(spark.sql(
      "SELECT sum(n % 1000 * k) FROM (SELECT k, bit_xor(id) OVER (PARTITION BY id % 2 ORDER BY s, id) n FROM large)"))))
    assert(metric(plan, "CeriumSort", "spillSize") > 0)
  }

  test("an aggregate that replaces a sorting one keeps the order that Spark relied on") {
    val query = spark.sql("SELECT k, min(s) FROM large WHERE id < 5000 GROUP BY k SORT BY k")
    val keys = withOneReducer(query.collect().map(_.getInt(0)).toSeq)
    assert(keys == keys.sorted)
    assert(operators(query.queryExecution.executedPlan, "CeriumAggregate").length == 2)
  }
}
