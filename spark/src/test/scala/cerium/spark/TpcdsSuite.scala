package cerium.spark

import java.nio.file.{Files, Paths}

import org.apache.spark.SparkConf
import org.apache.spark.sql.execution.FileSourceScanLike
import org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation
import org.apache.spark.sql.functions.{col, lit}

/** The 103 TPC-DS queries over small fact tables that are partitioned by date. `make test-tpcds` runs it. */
class TpcdsSuite extends CeriumSuite {

  /** These use a table twice, and thin each use differently, where Spark shares one shuffle. A repeat counts once. */
  private val ScannedTwice = Set("q23a", "q23b", "q24a", "q24b", "q64", "q75", "q95")

  /** Otherwise a query without a result loses its scans from the plan. */
  override protected def sparkConf: SparkConf =
    super.sparkConf.set("spark.sql.adaptive.optimizer.excludedRules", AQEPropagateEmptyRelation.ruleName)

  /** Of one day in eleven, since a folder for each would be most of the work. */
  override protected def beforeAll(): Unit = withoutCerium {
    for (table <- Paths.get(sys.env("CERIUM_TPCDS")).toFile.listFiles()) {
      val rows = spark.read.parquet(table.getPath)
      rows.columns.find(_.matches("(ss|cs|ws)_sold_date_sk|(sr|cr|wr)_returned_date_sk|inv_date_sk")) match {
        case Some(day) =>
          val some = rows.where(col(day) % 11 === lit(0) || col(day).isNull && col(rows.columns(2)) % 11 === lit(0))
          some.repartition(col(day)).write.partitionBy(day).saveAsTable(table.getName)
        case None => rows.createOrReplaceTempView(table.getName)
      }
    }
  }

  /** For each scan, its table and how many files it read. A stage may stand in a plan twice. */
  private def reads(run: Run): Seq[(Seq[String], Long)] = operators(run.plan)
    .collect { case scan: FileSourceScanLike => scan }
    .distinctBy(_.metrics("numFiles").id)
    .map(scan => scan.relation.location.rootPaths.map(_.getName) -> scan.metrics("numFiles").value)

  for ((file, seed) <- SqlFile.list(root.resolve("build/queries/tpcds")).zipWithIndex) {
    def query = spark.sql(Files.readString(file))
    lazy val expected = runOnSpark(query)

    test(s"${SqlFile.stem(file)} is native, and reads no more files than on Spark") {
      assertSucceeds(expected.outcome)
      val actual = runOnCerium(query)
      assertAgree(expected, actual)
      val counted = if (ScannedTwice(SqlFile.stem(file))) reads(actual).distinct else reads(actual)
      assert(reads(expected).nonEmpty && counted.map(_._2).sum <= reads(expected).map(_._2).sum)
    }

    test(s"${SqlFile.stem(file)} is pruned as much when its joins are thinned") {
      val actual = withConf("spark.cerium.leastThinnedBytes" -> "0")(runOnCerium(query))
      assertAgree(expected, actual)
      assert(reads(actual).distinct.map(_._2).sum <= reads(expected).distinct.map(_._2).sum)
    }

    test(s"${SqlFile.stem(file)} agrees when Spark runs some of its operators") {
      assertAgree(expected, withConf("spark.sql.adaptive.enabled" -> (seed % 3 > 0).toString)(runMixed(query, seed)))
    }
  }
}
