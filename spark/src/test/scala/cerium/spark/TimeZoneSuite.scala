package cerium.spark

import java.time.{Instant, ZoneId}
import java.time.zone.ZoneRules

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.cerium.NodeMetrics

/** The functions that use a time zone, at the instants around its transitions. */
class TimeZoneSuite extends CeriumSuite {
  private val Hour = 3600L
  private val Day = 24 * Hour

  /** The listed transitions, and some that the yearly rules give, before and after the calendar has repeated. */
  private def transitions(rules: ZoneRules): Seq[Long] = {
    val listed = rules.getTransitions.asScala.toSeq.map(_.getInstant)
    val starts = listed.takeRight(1) ++ Seq("2409", "2440", "+250000").map(y => Instant.parse(s"$y-01-01T00:00:00Z"))
    val later = starts.flatMap(
      Iterator
        .unfold(_) { after =>
          Option(rules.nextTransition(after)).map(next => (next.getInstant, next.getInstant))
        }
        .take(2))
    (listed ++ later).map(_.getEpochSecond)
  }

  private def createInstants(secondsByZone: Seq[(String, Long)]): Unit = {
    val folder = tempDir().resolve("instants").toString
    val instants = spark.createDataFrame(secondsByZone).toDF("zone", "seconds")
    withoutCerium(
      instants.selectExpr("zone", "seconds * 1000000 + (seconds & 1) * 999999 micros").write.parquet(folder))
    spark.read.parquet(folder).selectExpr("*", "timestamp_micros(micros) t").createOrReplaceTempView("instants")
  }

  private def assertAllInEngine(sql: String): Unit =
    assert(metric(assertSameAsSpark(sql), "Cerium", NodeMetrics.BridgedRows) == 0)

  test("every zone converts both ways where its listed transitions start and end, and under its rules") {
    val zones = ZoneId.getAvailableZoneIds.asScala.toSeq.sorted.map(ZoneId.of).distinctBy(_.getRules)
    createInstants(for {
      zone <- zones
      all = transitions(zone.getRules)
      at <- 0L +: (all.take(1) ++ all.takeRight(10))
      offsets = Seq(at - 1, at).map(second => zone.getRules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds)
      offset <- 0 +: offsets
      step <- Seq(-1, 0)
    } yield (zone.getId, at + offset + step))
    val conversions =
      for (some <- zones.grouped(20); function <- Seq("from_utc_timestamp", "to_utc_timestamp"))
        yield some.map(zone => s"WHEN '$zone' THEN $function(t, '$zone')").mkString("CASE zone ", " ", " END")
    val (from, to) = conversions.toSeq.partition(_.contains("from_utc"))
    assertAllInEngine(s"SELECT zone, t, coalesce(${from.mkString(", ")}), coalesce(${to.mkString(", ")}) FROM instants")
  }

  private val OddZones = Seq(
    "America/Sao_Paulo" -> "skips midnight",
    "America/Toronto" -> "once skipped from 23:30 to 00:30",
    "America/Havana" -> "repeats the hour after midnight",
    "America/St_Johns" -> "went back across midnight",
    "Australia/Lord_Howe" -> "moves by half an hour",
    "Pacific/Apia" -> "skipped a day and repeated another",
    "Africa/Monrovia" -> "had seconds in its offset until 1972"
  )

  for ((zone, oddity) <- OddZones) test(s"$zone, which $oddity") {
    val rules = ZoneId.of(zone).getRules
    val distances = Seq(-31 * Day, -Day - 600, -Day + 600, -1800L, -1L, 0L, 1700L, Hour, 13 * Hour, Day + 600, 30 * Day)
    createInstants(for (at <- transitions(rules); distance <- distances) yield (zone, at + distance))
    val units = Seq("minute", "hour", "day", "week", "month", "year")
    withConf("spark.sql.session.timeZone" -> zone, "spark.sql.ansi.enabled" -> "false")(assertAllInEngine(s"""
      SELECT t, hour(t), minute(t), second(t), date(t), timestamp(date(t)), string(t), timestamp(string(t)),
        ${units.map(unit => s"date_trunc('$unit', t)").mkString(", ")}, timestamp(n), timestamp(n + INTERVAL 40 MINUTES),
        t + INTERVAL 1 DAY, t - INTERVAL 25 HOURS, t + INTERVAL 1 MONTH, t - INTERVAL 1 MONTH, t - make_interval(0, 1, 0, -1, 1),
        timestampadd(HOUR, 24, t), timestampadd(DAY, -1, t), date(t) + make_interval(0, 0, 0, 0, 24), t - earlier,
        timestampdiff(HOUR, earlier, t), timestampdiff(DAY, t, earlier), timestampdiff(MONTH, t, earlier),
        months_between(t, earlier), date_format(t, 'd H:m X XX XXX x xx xxx Z'),
        make_timestamp(year(t), month(t), day(t), hour(t) DIV 4, 15, 60), convert_timezone('Europe/Dublin', n),
        to_timestamp(concat(string(year(t) % 8000), date_format(t, ' D'), ' 0:10'), 'y D H:m')
      FROM (SELECT t, to_timestamp_ntz(t) n, timestamp_micros(micros - ${31 * Day}000000) earlier FROM instants)"""))
  }
}
