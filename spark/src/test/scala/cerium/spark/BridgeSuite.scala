package cerium.spark

import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.SparkException
import org.apache.spark.sql.api.java.UDF1
import org.apache.spark.sql.functions.udf
import org.apache.spark.sql.types.StringType

/** What tests/sql/bridge.sql cannot say: users' functions, their calls and their exceptions. */
class BridgeSuite extends TwoTables {
  import BridgeSuite._

  override protected def beforeAll(): Unit = {
    super.beforeAll()
    spark.udf.register("counted", (text: String) => { calls.incrementAndGet(); text })
    spark.udf.register("java_upper", new Upper, StringType)
  }

  private def callsIn(run: => Run): Long = {
    calls.set(0)
    assertSucceeds(run.outcome)
    calls.get
  }

  test("Scala and Java UDFs count as native") {
    spark.udf.register("twice", (n: Long) => 2 * n)
    spark.udf.register("price", (n: Option[Int]) => n.map(BigDecimal(_) / 8))
    withAndWithoutAqe {
      assertSameAsSpark("""
        SELECT java_upper(substring(s, 1, 1)), sum(twice(v + 1)), max(price(k)) FROM big
        WHERE twice(id) % 3 > 0 GROUP BY 1 ORDER BY counted(max(s))""")
    }
  }

  test("a UDF is called as often as on Spark") {
    for (query <- Seq(
        "SELECT IF(v > 50, counted(s), s) FROM big WHERE k > 100",
        "SELECT counted(s), length(counted(s)), counted(s) || 'x' FROM big",
        "SELECT count(*) FROM big WHERE v < 5 OR counted(substring(s, 1, 1)) = 'a'",
        "SELECT avg(length(counted(s))) FROM big",
        "SELECT counted(s) FROM big LIMIT 5"
      ))
      assert(callsIn(runOnCerium(spark.sql(query))) == callsIn(runOnSpark(spark.sql(query))), query)
    assert(callsIn(runOnCerium(spark.sql("SELECT id FROM big WHERE counted(s) IS NOT NULL LIMIT 10"))) <= 20)
  }

  test("non-deterministic UDFs are called in Spark's order, and their accumulators count") {
    val seen = spark.sparkContext.longAccumulator
    val next = udf(() => { seen.add(1); seen.count }).asNondeterministic()
    val query = spark.table("big").select(next().as("a"), next().as("b"))
    assertSameAsSpark(query)
    assert(seen.value == 2 * 2 * bigRows)
  }

  test("equal values are not encrypted alike") {
    val query = "SELECT count(DISTINCT aes_encrypt(string(v), '0123456789abcdef')) = count(v) FROM big"
    assert(spark.sql(query).head().getBoolean(0))
  }

  test("an exception arrives as the same object") {
    spark.udf.register("fails", (id: Long) => if (id == 1500) throw thrown else id)
    val rows = runOnCerium(spark.sql("SELECT fails(id) FROM big")).execution.toRdd
    val arrived = rows.mapPartitions(own => Iterator(util.Try(own.size).failed.toOption.exists(_.getCause eq thrown)))
    assert(arrived.collect().count(identity) == 1)
    assertSameError(spark.sql("SELECT sum(fails(id)) FROM big"), "FAILED_EXECUTE_UDF")
  }

  test("the session's settings reach a task outside a query") {
    withConf("spark.sql.mapKeyDedupPolicy" -> "LAST_WIN", "spark.sql.legacy.timeParserPolicy" -> "LEGACY") {
      def query = spark.sql("SELECT size(map(1, k, 1, v)), date_format(date_from_unix_date(k), 'u') FROM big")
      val bridged = query
      assert(bridged.rdd.collect().toSeq == withoutCerium(query.collect().toSeq))
      assert(count(bridged.queryExecution.executedPlan, "CeriumProject") == 1)
    }
  }

  test("EXPLAIN lists what is bridged, and requireNative refuses a built-in function")(withholding("SoundEx", "Crc32") {
    val query = "SELECT counted(soundex(s)) FROM big DISTRIBUTE BY crc32(binary(s))"
    val explained = spark.sql(s"EXPLAIN $query").head().getString(0)
    for (line <- Seq(
        "CeriumProject bridges counted(STRING)",
        "CeriumProject bridges soundex(STRING)",
        "CeriumShuffleExchange bridges crc32(BINARY)"))
      assert(explained.contains(line))
    withConf("spark.cerium.requireNative" -> "true") {
      val refusal = intercept[SparkException](spark.sql("SELECT counted(soundex(s)) FROM big").collect())
      assert(refusal.getMessage.contains("CeriumProject would bridge soundex(STRING)"))
    }
  })
}

private object BridgeSuite {
  val calls = new AtomicLong
  val thrown = new IllegalStateException("from the UDF")

  final class Upper extends UDF1[String, String] {
    override def call(text: String): String = text.toUpperCase(java.util.Locale.ROOT)
  }
}
