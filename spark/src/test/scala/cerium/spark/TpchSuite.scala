package cerium.spark

import java.nio.file.Files

/** The 22 TPC-H queries, natively, on the small data set that the Makefile links to build/tpch. */
class TpchSuite extends CeriumSuite {
  private val configurations = Seq(
    "with AQE" -> Seq("spark.sql.adaptive.enabled" -> "true"),
    "without AQE" -> Seq("spark.sql.adaptive.enabled" -> "false"),
    // Every table here is small enough to broadcast, while at a real scale most joins shuffle.
    "without broadcasts" -> Seq("spark.sql.autoBroadcastJoinThreshold" -> "-1"),
    "with thinned joins" -> Seq("spark.sql.autoBroadcastJoinThreshold" -> "2k", "spark.cerium.leastThinnedBytes" -> "0")
  )

  override protected def beforeAll(): Unit =
    for (table <- root.resolve("build/tpch").toFile.listFiles())
      spark.read.parquet(table.getPath).createOrReplaceTempView(table.getName)

  for (number <- 1 to 22) {
    def query = spark.sql(Files.readString(root.resolve(s"build/queries/tpch/q$number.sql")))
    lazy val expected = runOnSpark(query)

    for ((name, settings) <- configurations) test(s"q$number $name") {
      assertSucceeds(expected.outcome)
      val actual = withConf(settings: _*)(runOnCerium(query))
      assertAgree(expected, actual)
      assertNative(actual.plan)
    }
  }
}
