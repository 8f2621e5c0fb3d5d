package cerium.spark

import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec

/** Filters that arise while a query runs. */
class AdaptiveSuite extends TwoTables {
  override protected def beforeAll(): Unit = withoutCerium {
    super.beforeAll()
    spark.sql("CREATE TABLE facts USING parquet PARTITIONED BY (p) AS SELECT id, id % 10 AS p FROM big")
    spark.sql("CREATE TABLE parts USING parquet AS SELECT id AS p, id * id AS n FROM range(30)")
  }

  private def pruned(columns: String, condition: String) =
    s"SELECT /*+ BROADCAST(d) */ $columns FROM facts f JOIN parts d ON f.p = d.p WHERE $condition"

  test("partition pruning shares the join's broadcast") {
    withAndWithoutAqe {
      val plan = assertSameAsSpark(pruned("f.id", "d.n < 9"))
      assert(count(plan, "SubqueryBroadcast") == 1 && count(plan, "ReusedExchange") == 1)
      assert(metric(plan, "CeriumScan", "numPartitions") == 3)
    }
  }

  test("pruning may remove every file") {
    withAndWithoutAqe {
      val plan = assertSameAsSpark(pruned("f.id", "d.n > 200"))
      val facts = operators(plan, "CeriumScan").filter(_.nodeName.endsWith("facts"))
      assert(facts.map(scan => scan.metrics("numFiles").value -> scan.execute().getNumPartitions) == Seq(0L -> 0))
      assert(spark.sql(pruned("f.id", "d.n > 200")).collect().isEmpty)
      assertSameAsSpark(pruned("count(*)", "d.n > 200"))
      assert(spark.sql(pruned("count(*)", "d.n > 200")).head().getLong(0) == 0)
    }
  }

  test("AQE coalesces a shuffle beside a scan whose pruning has yet to run") {
    val plan = assertSameAsSpark(s"${pruned("f.id", "d.n < 9")} UNION ALL SELECT max(id) FROM big GROUP BY k")
    assert(operators(plan).collect { case read: AQEShuffleReadExec => read.hasCoalescedPartition } == Seq(true))
    assert(metric(plan, "CeriumScan", "numPartitions") == 3)
  }

  test("pruning survives when its source is a join that could be thinned") {
    val source = "(SELECT /*+ MERGE(big) */ DISTINCT big.id AS p FROM big JOIN parts ON big.id = parts.p WHERE n = 4)"
    val plan = withConf("spark.cerium.leastThinnedBytes" -> "0") {
      assertSameAsSpark(s"SELECT /*+ BROADCAST(d) */ f.id FROM facts f JOIN $source d ON f.p = d.p")
    }
    assert(metric(plan, "CeriumScan", "numPartitions") == 1)
  }

  test("a runtime bloom filter is built and probed natively") {
    withConf(noBroadcasts, "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold" -> "0") {
      withAndWithoutAqe {
        val plan = assertSameAsSpark("SELECT big.id FROM big JOIN small ON big.k = small.k WHERE small.v = 7")
        val probing = operators(plan).filter(_.expressions.exists(_.exists(_.isInstanceOf[BloomFilterMightContain])))
        assert(probing.nonEmpty && probing.forall(_.metrics("numOutputRows").value < bigRows / 10), plan)
      }
    }
  }
}
