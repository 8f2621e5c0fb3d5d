package cerium.spark

import java.util.concurrent.ConcurrentLinkedQueue

import scala.concurrent.{Await, Future}
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._

import org.apache.spark.{SparkConf, SparkEnv}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.cerium.{CeriumJoinExec, Native, OffHeapDefault}
import org.apache.spark.sql.functions.{col, expr, udf}
import org.scalatest.concurrent.Eventually.{eventually, timeout}

import cerium.spark.compare.Outcome

/** Spark's operators and the engine compete for a small off-heap pool. */
class MemorySuite extends TwoTables {
  override protected def bigRows: Int = 210000

  override protected def sparkConf: SparkConf = super.sparkConf
    .set("spark.memory.offHeap.enabled", "true")
    .set("spark.memory.offHeap.size", "8m")
    .set("spark.buffer.pageSize", "128k")
    .set("spark.sql.shuffle.partitions", "2")
    .set("spark.unsafe.exceptionOnMemoryLeak", "true")

  private def assertAllFreed(): Unit = eventually(timeout(20.seconds)) {
    assert(Native.liveBytes() == 0)
    assert(!SparkEnv.get.blockManager.diskBlockManager.getAllFiles().exists(_.getName.startsWith("temp_")))
  }

  /** A window that gives wrong counts unless each key's rows reach it together. */
  private def sparksCount(key: String) = s"count(*) OVER (PARTITION BY $key)"

  private def withSparksWindow(query: => DataFrame) = withholding("WindowExec")(assertSameWithFallback(query))

  private def windowAbove(join: String, key: String) = spark.sql(s"""
    SELECT count(*), sum(n), max(s) FROM (
      SELECT /*+ MERGE(r) */ ${sparksCount(key)} AS n, l.s
      FROM big l $join JOIN big r ON l.k = r.id AND l.s < r.s)""")

  for ((join, key) <- Seq(
      "INNER" -> "l.k",
      "LEFT" -> "l.k",
      "RIGHT" -> "r.id",
      "FULL" -> "l.k",
      "SEMI" -> "l.k",
      "ANTI" -> "l.k"))
    test(s"a window is right above a $join join that spills") {
      val plan = withSparksWindow(windowAbove(join, key))
      assert(count(plan, "Window") == 1 && metric(plan, "CeriumHashJoin", "spillSize") > 0)
      assertAllFreed()
    }

  test("a native window spills a partition, and is right above a join that spills") {
    val plan = assertSameAsSpark("""
      SELECT count(*), sum(n), sum(m), max(s) FROM (
        SELECT n, s, max(id) OVER () - id AS m FROM (
          SELECT /*+ MERGE(r) */ l.id, concat(l.s, r.s) AS s, count(*) OVER (PARTITION BY l.k) AS n
          FROM big l JOIN big r ON l.k = r.id))""")
    assert(metric(plan, "CeriumWindow", "spillSize") > 0 && metric(plan, "CeriumHashJoin", "spillSize") > 0)
    assertAllFreed()
  }

  test("a window is right above hash joins that rely on the order of their streamed side") {
    val ordered = "(SELECT /*+ MERGE(b) */ a.k, a.s FROM big a JOIN big b ON a.k = b.id AND a.s <> b.s)"
    for (hint <- Seq("SHUFFLE_HASH(r)", "BROADCAST(r)")) {
      val plan = withSparksWindow(spark.sql(s"""
        SELECT count(*), sum(n), max(s) FROM (
          SELECT /*+ $hint */ ${sparksCount("l.k")} AS n, l.s FROM $ordered l JOIN small r ON l.k = r.id)"""))
      assert(count(plan, "CeriumSort") == 1 && metric(plan, "CeriumHashJoin", "spillSize") > 0)
    }
    assertAllFreed()
  }

  test("the engine gives memory back to Spark's operators, above and below it") {
    val plan = assertSameWithFallback(
      spark
        .table("big")
        .sortWithinPartitions("s", "id")
        .selectExpr("id", "s", "monotonically_increasing_id() AS place")
        .selectExpr("id", "s", "place % 1000 AS cycle")
        .sortWithinPartitions(col("cycle"), col("id"), expr("s COLLATE UTF8_LCASE")) // The collation keeps it on Spark.
        .selectExpr("s", "monotonically_increasing_id() AS place")
        .sortWithinPartitions("s", "place")
        .selectExpr("hash(s, place, monotonically_increasing_id()) AS h")
        .selectExpr("sum(h)"))
    assert(count(plan, "SortExec") == 1 && count(plan, "CeriumSort") == 2)
    assert(metric(plan, "CeriumSort", "spillSize") > 0)
    assertAllFreed()
  }

  test("nothing outlives a query that stops early or fails") {
    assert(spark.table("big").sortWithinPartitions("s").rdd.take(1).length == 1)
    assertSameError(
      spark.sql("SELECT big.id / (small.id % 1000) AS q FROM big JOIN small USING (k) SORT BY q"),
      "DIVIDE_BY_ZERO")
    assertAllFreed()
  }

  test("an exception below the engine reaches Spark unchanged") {
    val fails = udf((id: Long) => if (id == 50000) throw new IllegalStateException("from the UDF") else id)
    val query = spark.table("big").select(fails(col("id")).as("n")).sortWithinPartitions("n")
    val error = withholding("ProjectExec")(assertSameError(query, "FAILED_EXECUTE_UDF", requireNative = false))
    assert(error.getCause.getMessage == "from the UDF")
    assertAllFreed()
  }

  test("a cancelled query stops in the engine, and frees everything") {
    val endless = spark.sql("SELECT count(*) FROM big a JOIN big b ON a.id % 2 = b.id % 2 AND a.v + b.v > 500")
    val outcome = Future {
      spark.sparkContext.addJobTag("endless")
      try Outcome.of(endless.queryExecution)
      finally spark.sparkContext.removeJobTag("endless")
    }
    def joinStarted = operators(endless.queryExecution.executedPlan).exists(_.isInstanceOf[CeriumJoinExec])
    eventually(timeout(20.seconds))(assert(joinStarted && Native.liveBytes() > 0))
    spark.sparkContext.cancelJobsWithTag("endless")
    assertFails(Await.result(outcome, 20.seconds), "SPARK_JOB_CANCELLED")
    assertAllFreed()
  }

  test("a thread may go on reading rows after its task has ended") {
    val rows = spark.table("big").sortWithinPartitions("id").queryExecution.toRdd
    rows.foreachPartition(partition => MemorySuite.leftOver.add(partition.next() -> partition))
    assertAllFreed()
    MemorySuite.leftOver.forEach { case (first, rest) =>
      val firstId = first.getLong(0)
      assert(firstId % (bigRows / 3) == 0 && rest.map(_.getLong(0)).zipWithIndex.forall { case (id, i) =>
        id == firstId + i + 1
      })
    }
  }

  test("the default off-heap size fits beside the heap") {
    val GiB = 1L << 30
    def sizeMiB(master: String, machineGiB: Int) =
      OffHeapDefault.size(
        new SparkConf(false).setMaster(master).set("spark.executor.memory", "10g"),
        4 * GiB,
        machineGiB * GiB) >> 20
    assert(sizeMiB("local[2]", 64) == (4096 - 300) * 3 / 5)
    assert(sizeMiB("local[2]", 5) == 768)
    assert(sizeMiB("local[2]", 4) == 64)
    assert(sizeMiB("local-cluster[2,1,10240]", 1) == (10240 - 300) * 3 / 5)
    assert(sizeMiB("yarn", 64) == 512)
  }
}

private object MemorySuite {
  val leftOver = new ConcurrentLinkedQueue[(InternalRow, Iterator[InternalRow])]
}
