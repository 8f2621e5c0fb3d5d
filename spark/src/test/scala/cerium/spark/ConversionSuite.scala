package cerium.spark

import org.apache.spark.SparkException
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.execution.{FormattedMode, SimpleMode}
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper
import org.scalatest.concurrent.Eventually.eventually

class ConversionSuite extends TwoTables {
  private val window = "SELECT count(*) OVER (PARTITION BY s COLLATE UTF8_LCASE) FROM big"

  test("the switch is read for each query") {
    assert(count(runOnSpark(spark.table("big")).plan, "Cerium") == 0)
    assertSameAsSpark(spark.table("big"))
  }

  test("EXPLAIN gives the reason for a fallback, before and after the query runs") {
    withAndWithoutAqe {
      val query = spark.sql(window)
      def check() = for (mode <- Seq(SimpleMode, FormattedMode))
        assert(query.queryExecution.explainString(mode).contains("Window runs on Spark: keys of type STRING"))
      check()
      query.collect()
      check()
      assert(
        spark
          .sql("EXPLAIN SELECT k, max(v) FROM big GROUP BY k")
          .head()
          .getString(0)
          .contains("No operator falls back"))
    }
  }

  test("requireNative names the operator, and exempts commands and local relations") {
    withConf("spark.cerium.requireNative" -> "true") {
      withAndWithoutAqe(assert(intercept[SparkException](spark.sql(window).collect()).getMessage.contains("Exchange")))
      spark.sql("CREATE TABLE copied USING parquet AS SELECT k, count(*) AS n FROM big GROUP BY k")
      assert(spark.sql("SHOW TABLES").where("tableName = 'copied'").count() == 1)
      assertSameAsSpark("SELECT * FROM copied JOIN VALUES (1), (2) AS v(k) USING (k)")
    }
  }

  test("plans that differ in any way have different canonical forms") {
    val joins = for {
      hint <- Seq("BROADCAST(r)", "MERGE(r)")
      join <- Seq(
        "SEMI JOIN small r ON l.k = r.k",
        "ANTI JOIN small r ON l.k = r.k",
        "SEMI JOIN small r ON l.v = r.k") ++
        Seq("SEMI JOIN small r ON l.k = r.k AND l.v < r.v", "SEMI JOIN small r ON l.k = r.k AND l.v > r.v")
    } yield s"SELECT /*+ $hint */ l.* FROM big l $join"
    val others = Seq("WHERE v + k = 1", "WHERE v + k = 2", "LIMIT 3", "LIMIT 4", "LIMIT 3 OFFSET 1", "ORDER BY k") ++
      Seq(
        "ORDER BY k DESC",
        "ORDER BY k NULLS LAST",
        "ORDER BY k LIMIT 3",
        "ORDER BY k LIMIT 4",
        "ORDER BY v LIMIT 3") ++
      Seq("ORDER BY k LIMIT 2 OFFSET 1", "DISTRIBUTE BY k", "DISTRIBUTE BY v", "UNION ALL SELECT * FROM small")
    val queries = joins ++ others.map(clause => s"SELECT * FROM big $clause")
    def forms() = queries.map(spark.sql(_).queryExecution.executedPlan.canonicalized)
    withConf(adaptive -> "false", "spark.cerium.requireNative" -> "true") {
      assert(forms().distinct.length == queries.length)
      assert(forms() == forms())
    }
  }

  test("operators and tasks report what they did") {
    var recordsRead = 0L
    spark.sparkContext.addSparkListener(new SparkListener {
      override def onTaskEnd(end: SparkListenerTaskEnd): Unit = recordsRead += end.taskMetrics.inputMetrics.recordsRead
    })
    val plan = runOnCerium(spark.sql("SELECT id + 1 AS n FROM big WHERE id % 4 = 0 SORT BY n DESC")).plan
    for (operator <- Seq("CeriumProject", "CeriumSort")) {
      assert(metric(plan, operator, "numOutputRows") == bigRows / 4)
      assert(metric(plan, operator, "nativeTime") > 0)
    }
    assert(metric(plan, "CeriumSort", "peakMemory") > 0 && metric(plan, "CeriumSort", "spillSize") == 0)
    assert(metric(plan, "CeriumScan", "bytesRead") > 0)
    assert(metric(assertSameAsSpark("SELECT * FROM big LIMIT 3"), "CeriumCollectLimit", "numOutputRows") == 3)
    eventually(assert(recordsRead >= bigRows / 4))
  }

  test("a Dataset may run twice, and be read a little at a time") {
    withAndWithoutAqe {
      val query = spark.sql("SELECT big.id FROM big JOIN small USING (k) ORDER BY 1")
      val rows = query.collect().toSeq
      assert(
        query.collect().toSeq == rows && query.take(3).toSeq == rows.take(3) && query.tail(2).toSeq == rows.takeRight(
          2))
      assert(query.toLocalIterator().next() == rows.head)
      assert(query.limit(5).cache().collect().toSeq == rows.take(5))
      spark.catalog.clearCache()
    }
  }

  test("samples with replacement, and random splits, take Spark's rows") {
    val plan = assertSameWithFallback(spark.range(0, 9000, 1, 3).toDF().sample(withReplacement = true, 1.5, seed = 4))
    assert(operators(plan) == operators(plan, "Cerium"))
    spark.table("big").randomSplit(Array(0.3, 0.7), seed = 5).foreach(assertSameAsSpark(_))
  }

  test("several pipelines may run in one task") {
    val plan = assertSameAsSpark(spark.table("big").where("v > 3").coalesce(1).sortWithinPartitions("id"))
    assert(count(plan, "CeriumCoalesce") == 1 && count(plan, "CeriumSort") == 1)
  }

  test("streaming plans are left alone") {
    val files = spark.table("small").inputFiles.head.replaceFirst("/[^/]*$", "")
    val stream = spark.readStream.schema(spark.table("small").schema).parquet(files).where("v > 3").groupBy("v").count()
    val query = stream.writeStream.outputMode("complete").format("noop").start()
    try {
      query.processAllAvailable()
      val plan = query.asInstanceOf[StreamingQueryWrapper].streamingQuery.lastExecution.executedPlan
      assert(count(plan, "StateStoreSave") == 1 && count(plan, "Cerium") == 0)
    } finally query.stop()
  }
}
