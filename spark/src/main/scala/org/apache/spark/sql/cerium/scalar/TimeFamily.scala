package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}
import org.apache.spark.sql.cerium.Types
import org.apache.spark.sql.types.{AnsiIntervalType, CalendarIntervalType, DataType}

/** What the families for dates, timestamps and intervals share. */
abstract private class TimeFamily extends Family {
  protected val WithIntervals: DataType => Boolean = {
    case _: AnsiIntervalType | CalendarIntervalType => true
    case other => Types.isBasic(other)
  }

  /** A time that overflows is an error with or without ANSI. */
  protected def checked(name: String, args: Expression*): Call = Call.declining(name, args, raises = true)

  protected def alwaysNull(e: Expression): Call = Call.of(Literal(null, e.dataType))
}
