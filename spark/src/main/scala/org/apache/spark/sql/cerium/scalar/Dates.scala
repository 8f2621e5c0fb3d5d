package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.IntegerType

private object Dates extends Family {
  plain[Year]("year")
  plain[Quarter]("quarter")
  plain[Month]("month")
  plain[DayOfMonth]("day")
  plain[DateDiff]("date_diff")
  native[DateAdd]() { case DateAdd(date, days) => Call("date_add", Seq(date, Cast(days, IntegerType))) }
  native[DateSub]() { case DateSub(date, days) => Call("date_sub", Seq(date, Cast(days, IntegerType))) }
}
