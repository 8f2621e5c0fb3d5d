package cerium.spark

import org.apache.spark.SparkConf
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate
import org.apache.spark.sql.cerium.CeriumAggregateExec
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec

/** The states of the functions that hold more than a total: between the engines, and in little memory. */
class AggregateBuffersSuite extends CeriumSuite {
  override protected def sparkConf: SparkConf = super.sparkConf
    .set("spark.memory.offHeap.enabled", "true")
    .set("spark.memory.offHeap.size", "16m")
    .set("spark.buffer.pageSize", "1m")

  override protected def beforeAll(): Unit = {
    spark.sessionState.functionRegistry.createOrReplaceTempFunction(
      "bloom_filter",
      args => new BloomFilterAggregate(args(0), args(1), args(2)),
      "scala_udf")
    // Group 0 has only nulls.
    val rows = """SELECT id, id % 5 g, if(g = 0, NULL, hash(id) % 90) i, i / 4 d, CAST(i AS DECIMAL(9,2)) m,
      |  CAST(i AS DECIMAL(30,4)) w, repeat(string(i), pmod(i, 9)) s FROM range(0, 900, 1, 3)""".stripMargin
    val folder = tempDir().resolve("t").toString
    withoutCerium(spark.sql(rows).write.parquet(folder))
    spark.read.parquet(folder).selectExpr("*", "struct(i % 3, s) pair").createOrReplaceTempView("t")
  }

  private val Functions =
    """collect_list(s), collect_list(w), collect_list(pair), collect_set(m), collect_set(s), listagg(s, ','),
      |listagg(s) WITHIN GROUP (ORDER BY pair DESC), percentile(d, array(0.3, 0.8)), percentile(w, 0.5, id), mode(pair, true),
      |mode(s, true), percentile_approx(i, array(0.1, 0.6), 12), approx_count_distinct(s), bloom_filter(i, 100L, 999L),
      |max(pair), min_by(s, pair), max_by(w, id), bit_and(i), bit_xor(id), kurtosis(d), skewness(i), corr(d, id),
      |covar_samp(id, i), regr_intercept(d, id)""".stripMargin

  // Each of these keeps on Spark the step that evaluates it.
  for ((sparkStep, device) <- Seq("partial" -> "first(1 DIV (g + 2), true)", "final" -> "int(rand(1))"))
    test(s"buffers agree with Spark's $sparkStep step") {
      val plan =
        assertSameWithFallback(spark.sql(s"SELECT $device, $Functions, collect_set(binary(s)) FROM t GROUP BY g"))
      val steps = operators(plan).filter(_.isInstanceOf[BaseAggregateExec])
      assert(steps.map(_.isInstanceOf[CeriumAggregateExec]) == Seq(sparkStep == "partial", sparkStep == "final"), plan)
    }

  test("buffers pass through the steps of a DISTINCT") {
    assertSameAsSpark(
      """SELECT g, count(DISTINCT i), sum(DISTINCT m), collect_set(i % 4), median(d), approx_count_distinct(s),
      |  max_by(s, id), bloom_filter(i, 10L, 64L) FROM t GROUP BY g""".stripMargin)
    assertSameAsSpark(
      "SELECT count(DISTINCT i), percentile(DISTINCT i, 0.4), collect_set(i % 4), median(d), approx_count_distinct(s), min(pair), kurtosis(d) FROM t")
  }

  test("a runtime filter is built natively") {
    val plan = withConf(
      "spark.sql.autoBroadcastJoinThreshold" -> "-1",
      "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold" -> "0"
    )(assertSameAsSpark("SELECT count(*) FROM range(5000) a JOIN range(900) b ON a.id = b.id WHERE b.id % 7 = 1"))
    val functions = operators(plan).collect { case step: CeriumAggregateExec => step.aggregateExpressions }.flatten
    assert(functions.exists(_.aggregateFunction.isInstanceOf[BloomFilterAggregate]), plan)
  }

  test("collected values flush and spill") {
    val plan = withConf("spark.sql.shuffle.partitions" -> "1")(assertSameAsSpark("""
      |SELECT count(*), sum(hash(joined, middle, mode, one)) FROM (
      |  SELECT listagg(s) WITHIN GROUP (ORDER BY s) joined, median(id) middle, mode(s, true) mode, collect_set(k) one
      |  FROM (SELECT id, hash(id) % 20000 k, concat(string(id), repeat('s', 40)) s FROM range(0, 150000, 1, 2)) GROUP BY k)""".stripMargin))
    assert(metric(plan, "CeriumAggregate", "spillSize") > 0)
  }

  test("a window returns large values a few at a time") {
    val plan = assertSameAsSpark("""
      |SELECT sum(hash(running)), sum(hash(whole)) FROM (
      |  SELECT collect_list(s) OVER (ORDER BY id) running, collect_list(s) OVER () whole
      |  FROM (SELECT id, concat(string(id), repeat('s', 600)) s FROM range(0, 500, 1, 1)))""".stripMargin)
    assert(metric(plan, "CeriumWindow", "peakMemory") < (32 << 20))
  }
}
