package cerium.spark

import org.apache.spark.sql.execution.SparkPlan

/** Parquet tables `big` and `small`, with a key `k` that repeats, is sometimes null, and is sometimes in one alone. */
trait TwoTables extends CeriumSuite {
  protected def bigRows: Int = 6000

  protected val adaptive = "spark.sql.adaptive.enabled"
  protected val noBroadcasts: (String, String) = "spark.sql.autoBroadcastJoinThreshold" -> "-1"

  override protected def beforeAll(): Unit = {
    super.beforeAll()
    create("big", bigRows, keys = bigRows / 6, firstKey = 0)
    create("small", bigRows / 4, keys = bigRows / 6, firstKey = bigRows / 12)
  }

  private def create(name: String, rows: Int, keys: Int, firstKey: Int): Unit = withoutCerium {
    spark
      .range(0, rows, 1, 3)
      .selectExpr(
        "id",
        s"if(id % 53 = 0, null, cast(pmod(hash(id, '$name'), $keys) + $firstKey as int)) as k",
        "if(id % 17 = 0, null, pmod(hash(id), 100)) as v",
        "substring(sha2(string(id), 256), 1, cast(id % 64 as int)) as s"
      )
      .write
      .saveAsTable(name)
  }

  protected def withAndWithoutAqe(body: => Unit): Unit =
    for (enabled <- Seq("true", "false")) withClue(s"$adaptive=$enabled: ")(withConf(adaptive -> enabled)(body))

  protected def count(plan: SparkPlan, prefix: String): Int = operators(plan, prefix).length
}
