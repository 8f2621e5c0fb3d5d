package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.types.IntegerType
import org.apache.spark.unsafe.types.UTF8String

private object Dates extends TimeFamily {
  private val OddNames = "Spark's code takes names that are not ASCII."

  plain[Year]("year")
  plain[Quarter]("quarter")
  plain[Month]("month")
  plain[DayOfMonth]("day")
  plain[DayOfYear]("day_of_year")
  plain[DayOfWeek]("day_of_week")
  plain[WeekDay]("weekday")
  plain[WeekOfYear]("week_of_year")
  plain[YearOfWeek]("year_of_week")
  plain[LastDay]("last_day")
  plain[UnixDate]("reinterpret")
  plain[DateFromUnixDate]("reinterpret")
  native[MakeDate]() { case e => checked("make_date", e.year, e.month, e.day, Literal(e.failOnError)) }

  plain[DateDiff]("date_diff")
  native[DateAdd]() { case DateAdd(date, days) => Call("date_add", Seq(date, Cast(days, IntegerType))) }
  native[DateSub]() { case DateSub(date, days) => Call("date_sub", Seq(date, Cast(days, IntegerType))) }
  native[NextDay](limits = OddNames) { case e => Call.declining("next_day", e.children, e.failOnError) }

  native[TruncDate](limits = OddNames) {
    case e if isBelow(e.format, DateTimeUtils.MIN_LEVEL_OF_DATE_TRUNC) => alwaysNull(e)
    case e => checked("trunc", e.date, e.format)
  }
  native[TruncTimestamp](limits = OddNames) {
    case e if isBelow(e.format, DateTimeUtils.MIN_LEVEL_OF_TIMESTAMP_TRUNC) => alwaysNull(e)
    case e => checked("date_trunc", e.format, e.timestamp, Zones.of(e))
  }

  /** Under a constant that is no unit of the function's, Spark does not even evaluate the time. */
  private def isBelow(unit: Expression, leastLevel: Int): Boolean = unit match {
    case Literal(name, _) => DateTimeUtils.parseTruncLevel(name.asInstanceOf[UTF8String]) < leastLevel
    case _ => false
  }
}
