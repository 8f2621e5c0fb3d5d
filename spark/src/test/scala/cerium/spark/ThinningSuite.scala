package cerium.spark

import scala.util.Random

import org.apache.spark.SparkConf
import org.apache.spark.sql.{Encoders, Row}
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.logical.{LeafNode, LogicalPlan, Range}
import org.apache.spark.sql.classic.Dataset
import org.apache.spark.sql.execution.{RangeExec, SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper

/** Joins whose large side waits for the small one. The thresholds are lowered, so that small tables count as large. */
class ThinningSuite extends CeriumSuite {
  private val FactRows = 20000

  override protected def sparkConf: SparkConf = super.sparkConf
    .set("spark.cerium.leastThinnedBytes", "0")
    .set("spark.sql.autoBroadcastJoinThreshold", "1")
    .set("spark.memory.offHeap.size", "64m")

  override protected def beforeAll(): Unit = {
    super.beforeAll()
    for ((name, rows) <- Seq("fact" -> FactRows, "middle" -> 2000, "tiny" -> 100)) {
      val path = tempDir().resolve(name).toString
      val columns = Seq("nullif(id % 1500, 7) AS k", "nullif(id % 90, 3) AS j", "id % 20 AS v", "md5(string(id)) AS s")
      withoutCerium(spark.range(0, rows.toLong, 1, 2).selectExpr(columns: _*).write.parquet(path))
      spark.read.parquet(path).createOrReplaceTempView(name)
    }
  }

  private def shuffledRows(plan: SparkPlan): Long = metric(plan, "CeriumShuffleExchange", "shuffleRecordsWritten")

  private def assertThinned(sql: String): Unit = {
    val unthinned = withConf("spark.cerium.leastThinnedBytes" -> "1t")(assertSameAsSpark(sql))
    val thinned = assertSameAsSpark(sql)
    assert(shuffledRows(thinned) * 3 < shuffledRows(unthinned), thinned)
  }

  test("a small side is broadcast once it is measured") {
    assertThinned("SELECT f.s, m.s FROM fact f JOIN middle m ON f.k = m.k WHERE m.v = 1")
  }

  test("a side that cannot be broadcast lends its keys") {
    assertThinned("SELECT s FROM middle m WHERE v = 1 AND EXISTS (SELECT 1 FROM fact f WHERE f.k = m.k AND f.s > m.s)")
    assertThinned(
      "SELECT s FROM middle m WHERE v = 1 AND NOT EXISTS (SELECT 1 FROM fact f WHERE f.k = m.k AND f.s > m.s)")
    assertThinned("SELECT m.s, f.s FROM middle m LEFT JOIN fact f ON f.k = m.k WHERE m.v = 1")
  }

  test("keys pass beneath an aggregate") {
    assertThinned("""SELECT m.s, f.n FROM middle m JOIN (SELECT k, count(DISTINCT s) n FROM fact GROUP BY k) f
                    |ON f.k = m.k WHERE m.v = 1""".stripMargin)
  }

  test("a filter passes along a chain of joins") {
    assertThinned("SELECT f.s FROM fact f JOIN middle m ON f.k = m.k JOIN tiny t ON m.j = t.j WHERE t.v = 1")
  }

  test("one side's keys thin each of the sides that it meets in a stage") {
    assertThinned("""SELECT s FROM middle m WHERE v = 1 AND EXISTS (SELECT 1 FROM fact f WHERE f.k = m.k AND f.s > m.s)
                    |AND NOT EXISTS (SELECT 1 FROM fact g WHERE g.k = m.k AND g.j > m.j + 80)""".stripMargin)
  }

  test("a Dataset that is used twice keeps its rows where it is not joined") {
    val fact = spark.table("fact").select("k", "s").distinct()
    val few = spark.table("middle").where("v = 1").select("k")
    assertSameAsSpark(fact.union(fact.join(few, Seq("k"), "left_semi")))
    assertSameAsSpark(fact.join(few, Seq("k"), "left_semi").union(fact))
  }

  test("hints and a ban on broadcasts are respected") {
    val hinted = assertSameAsSpark("SELECT /*+ MERGE(m) */ f.s FROM fact f JOIN middle m ON f.k = m.k WHERE m.v = 1")
    assert(operators(hinted, "CeriumHashJoin").nonEmpty)
    val banned = withConf("spark.sql.autoBroadcastJoinThreshold" -> "-1") {
      assertSameAsSpark("SELECT f.s FROM fact f JOIN middle m ON f.k = m.k WHERE m.v = 1")
    }
    assert(operators(banned, "CeriumBroadcast").isEmpty)
  }

  test("two sides with as many keys do not thin each other for ever") {
    val few = "SELECT s, concat(s, 'x') t FROM middle WHERE v = 1"
    val wider = "SELECT s, min(k) + max(k) + sum(k) + avg(k) + sum(v) + avg(v) + min(v) n FROM fact GROUP BY s, j"
    assertSameAsSpark(s"SELECT m.t, f.n FROM ($few) m LEFT JOIN ($wider) f ON f.s = m.s")
  }

  test("keys are not broadcast if they are long, or if AQE may not reuse the broadcast") {
    def assertNoBroadcast(source: String): Unit = {
      val query = spark.sql(source).where("v = 1").join(spark.table("fact"), Seq("s"), "left")
      assert(operators(assertSameWithFallback(query), "CeriumBroadcast").isEmpty)
    }
    assertNoBroadcast("SELECT repeat(s, 2000) s, v FROM middle")
    withConf("spark.sql.exchange.reuse" -> "false")(assertNoBroadcast("SELECT * FROM middle"))
  }

  test("a stream's join stays as Spark planned it") {
    val fact = spark.table("fact")
    val stream = spark.readStream.schema(fact.schema).parquet(fact.inputFiles.head.replaceFirst("/[^/]*$", ""))
    val query = stream.join(spark.table("middle").where("v = 1"), "k").writeStream.format("noop").start()
    try {
      query.processAllAvailable()
      val plan = query.asInstanceOf[StreamingQueryWrapper].streamingQuery.lastExecution.executedPlan
      assert(operators(plan, "SortMergeJoin").nonEmpty && operators(plan, "BroadcastHashJoin").isEmpty, plan)
    } finally query.stop()
  }

  test("a relation needs no statistics") {
    val rows = spark.range(9).queryExecution.analyzed
    spark.experimental.extraStrategies = Seq(PlanUnmeasured)
    val query = new Dataset[Row](spark, Unmeasured(rows), Encoders.row(rows.schema)).selectExpr("id % 2 k").distinct()
    try assertSameWithFallback(query.orderBy("k"))
    finally spark.experimental.extraStrategies = Nil
  }

  /** A query with the columns k, j, v and s, where k and j are rarely both repeated. */
  private def randomQuery(random: Random, depth: Int): String = {
    def pick[T](choices: T*): T = choices(random.nextInt(choices.length))
    def child = s"(${randomQuery(random, depth - 1)})"
    if (depth == 0)
      s"SELECT * FROM ${pick("fact", "middle", "tiny")} ${pick("", "", "WHERE v = 1", "WHERE v < 3 AND j > 9")}"
    else if (random.nextInt(5) == 0)
      s"SELECT k, j, max(v) v, min(s) s FROM $child GROUP BY k, j ${pick("", "HAVING v = 1")}"
    else {
      val joinType = pick("INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI")
      val other = if (joinType.startsWith("LEFT ")) "a" else "b"
      val condition = pick("a.k = b.k", "a.k = b.k AND a.j = b.j", "a.k = b.k AND a.s < b.s", "a.s = b.s")
      s"SELECT ${pick("a", other)}.k, ${pick("a", other)}.j, a.v, $other.s FROM $child a $joinType JOIN $child b ON $condition"
    }
  }

  for (seed <- 1 to 24) test(s"random joins $seed") {
    val random = new Random(seed * 7919L)
    val sql = s"SELECT count(*), sum(k), count(j), sum(v), max(s) FROM (${randomQuery(random, 2)})"
    withConf("spark.sql.autoBroadcastJoinThreshold" -> (if (seed % 2 == 0) "1" else "20k")) {
      withClue(sql)(assertSameAsSpark(sql))
    }
  }
}

/** An extension's relation, which has no statistics. */
final private case class Unmeasured(rows: LogicalPlan) extends LeafNode {
  override def output: Seq[Attribute] = rows.output
}

private object PlanUnmeasured extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case Unmeasured(rows: Range) => Seq(RangeExec(rows))
    case _ => Nil
  }
}
