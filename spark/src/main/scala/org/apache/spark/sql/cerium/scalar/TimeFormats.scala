package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.cerium.scalar.TimePattern.{Readable, Writable}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

/** The functions that write or read times by a pattern. */
private object TimeFormats extends TimeFamily {
  private val Writing =
    "Bridged under `spark.sql.legacy.timeParserPolicy=LEGACY`, and unless the pattern is a constant " +
      "made of text and the letters `yQMdDEaHkKhmsSXxZ`, without `QQQ`, offsets of four letters or more, or `[...]`."
  private val Reading =
    s"$Writing Also bridged if it has a field twice, or a number of no fixed width next to another. " +
      "Spark's code takes years outside 0 to 9999, and text that does not match if that may be an error."

  native[DayName]() { case e => Call("format_time", Seq(e.child, TimePattern.DayName, Zones.Utc)) }
  native[MonthName]() { case e => Call("format_time", Seq(e.child, TimePattern.MonthName, Zones.Utc)) }
  native[DateFormatClass](limits = Writing) { case e @ DateFormatClass(time, Writable(pattern), _) =>
    Call("format_time", Seq(time, pattern, Zones.of(e)))
  }
  native[FromUnixTime](limits = Writing) { case e @ FromUnixTime(seconds, Writable(pattern), _) =>
    val micros = Multiply(seconds, Literal(1000000L), EvalMode.LEGACY) // It wraps even under ANSI.
    Call("format_time", Seq(MicrosToTimestamp(micros), pattern, Zones.of(e)))
  }

  native[GetTimestamp](limits = Reading) {
    case e if e.left.dataType != StringType => Call("reinterpret", Seq(timestamp(e)))
    case e @ GetTimestamp(text, Readable(pattern), _, _, _, failOnError) =>
      // Under this policy, what only the legacy parser accepts is an error.
      val mayThrow = failOnError || SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.EXCEPTION
      checked("parse_time", text, Literal(mayThrow), pattern, Zones.of(e, e.dataType))
  }
  native[UnixTimestamp](limits = Reading) { case e if isReadable(e) => Call("unix_timestamp", Seq(timestamp(e))) }
  native[ToUnixTimestamp](limits = Reading) { case e if isReadable(e) => Call("unix_timestamp", Seq(timestamp(e))) }

  private def isReadable(e: ToTimestamp): Boolean = e.left.dataType match {
    case text: StringType => text == StringType && Readable.unapply(e.right).isDefined
    case _ => true
  }

  /** Only a string needs the pattern. */
  private def timestamp(e: ToTimestamp): Expression = e.left.dataType match {
    case StringType => GetTimestamp(e.left, e.right, TimestampType, e.suggestedFuncOnFail, e.timeZoneId, e.failOnError)
    case DateType => Cast(e.left, TimestampType, e.timeZoneId, EvalMode.LEGACY)
    case _ => e.left
  }
}
