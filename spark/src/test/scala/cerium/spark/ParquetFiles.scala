package cerium.spark

import org.apache.spark.sql.DataFrame

import cerium.spark.compare.Outcome

/** A suite that has Spark write files, and compares what the two engines make of them. */
trait ParquetFiles extends CeriumSuite {
  protected def write(data: DataFrame, options: (String, String)*): String = withoutCerium {
    val folder = tempDir().resolve("table").toString
    data.write.options(options.toMap).parquet(folder)
    folder
  }

  /** The query may fail, if it does so on both. */
  protected def assertSameOutcome(query: => DataFrame): Outcome = {
    val expected = runOnSpark(query)
    assertAgree(expected, runOnCerium(query))
    expected.outcome
  }
}
