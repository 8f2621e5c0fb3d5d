package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.EvalMode.{ANSI, TRY}
import org.apache.spark.sql.catalyst.trees.CurrentOrigin
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.cerium.Expressions
import org.apache.spark.sql.cerium.scalar.Zones.Utc
import org.apache.spark.sql.types._

/** Casts from and to dates, timestamps and ANSI intervals. */
private object TimeCasts extends TimeFamily {
  private val Limits = "Of strings that become timestamps, Spark's code takes those with a time but no date, " +
    "and those that name a zone other than UTC or GMT. " +
    "Of those that become intervals, it takes any whose first number has more than eight digits."

  /** In months or microseconds, for the fields from years to seconds. */
  private val FieldUnits = Seq(12L, 1L, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND)
  private val SecondsField = FieldUnits.length - 1

  /** An interval type's first and last fields. */
  private object Interval {
    def unapply(dataType: DataType): Option[(Int, Int)] = Some(dataType).collect {
      case YearMonthIntervalType(first, last) => (first.toInt, last.toInt)
      case DayTimeIntervalType(first, last) => (first + 2, last + 2)
    }
  }

  native[Cast](WithIntervals, Limits)(Function.unlift { e =>
    amongTimes(e).orElse(ofNumbers(e)).orElse(ofIntervals(e)).lift((e.child.dataType, e.dataType))
  })

  private type Rules = PartialFunction[(DataType, DataType), Call]

  private def amongTimes(e: Cast): Rules = {
    case (StringType, DateType) => failsUnderAnsi(e, "cast", e.child)
    case (StringType, to @ (TimestampType | TimestampNTZType)) => failsUnderAnsi(e, "cast", e.child, Zones.of(e, to))
    case (from @ (TimestampType | TimestampNTZType), StringType) =>
      Call("format_time", Seq(e.child, TimePattern.OfCast, Zones.of(e, from)))
    case (from @ (TimestampType | TimestampNTZType), DateType) => Call("to_date", Seq(e.child, Zones.of(e, from)))
    case (DateType, to @ (TimestampType | TimestampNTZType)) =>
      failsUnlessTry(e, "start_of_day", e.child, Zones.of(e, to))
    case (TimestampType, TimestampNTZType) => failsUnlessTry(e, "convert_zone", e.child, Utc, Zones.of(e))
    case (TimestampNTZType, TimestampType) => failsUnlessTry(e, "convert_zone", e.child, Zones.of(e), Utc)
  }

  private def ofNumbers(e: Cast): Rules = {
    case (DateType, BooleanType | _: NumericType) if !Expressions.canFail(e.child) => alwaysNull(e)
    case (TimestampType, BooleanType) => from(e, UnixMicros(e.child))
    case (TimestampType, LongType) => Call("unix_seconds", e.children)
    case (TimestampType, _: IntegralType) =>
      if (e.evalMode == ANSI) checked("unix_seconds", e.child) else from(e.copy(evalMode = TRY), UnixSeconds(e.child))
    case (TimestampType, DoubleType) => Call("divide", Seq(Cast(UnixMicros(e.child), DoubleType), Literal(1e6)))
    case (TimestampType, FloatType) => from(e, Cast(e.child, DoubleType))
    case (TimestampType, _: DecimalType) => from(e, asSeconds(e.child))
    case (BooleanType, TimestampType) => Call("reinterpret", e.children)
    case (_: IntegralType, TimestampType) => Call("from_seconds", e.children)
    case (FloatType | DoubleType, TimestampType) => failsUnderAnsi(e, "from_seconds", e.child)
    case (_: DecimalType, TimestampType) =>
      Call.declining("from_seconds", Seq(e.child, Literal.FalseLiteral), raises = false)
  }

  private def ofIntervals(e: Cast): Rules = {
    case (Interval(first, last), StringType) =>
      Call.declining("format_interval", Seq(e.child, Literal(first), Literal(last)), raises = false)
    case (StringType, Interval(first, last)) =>
      failsUnlessTry(e, "parse_interval", e.child, Literal(first), Literal(last))
    case (Interval(_, _), Interval(_, SecondsField)) => Call("reinterpret", e.children)
    case (Interval(_, _), Interval(_, last)) => Call("interval_truncate", Seq(e.child, Literal(FieldUnits(last))))
    case (Interval(_, last), LongType) => Call("interval_quotient", Seq(e.child, Literal(FieldUnits(last))))
    case (Interval(_, last), _: IntegralType) =>
      failsUnlessTry(e, "interval_quotient", e.child, Literal(FieldUnits(last)))
    case (Interval(_, last), _: DecimalType) =>
      val count = if (last == SecondsField) asSeconds(e.child) else Cast(e.child, LongType)
      from(CurrentOrigin.withOrigin(e.origin)(e.copy(evalMode = if (e.isTryCast) TRY else ANSI)), count)
    case (_: IntegralType | _: DecimalType, Interval(_, last)) =>
      failsUnlessTry(e, "interval_multiply", Literal(FieldUnits(last)), e.child)
  }

  private def failsUnderAnsi(e: Cast, name: String, args: Expression*): Call =
    Call.declining(name, args, raises = e.evalMode == ANSI)

  private def failsUnlessTry(e: Cast, name: String, args: Expression*): Call =
    Call.declining(name, args, raises = !e.isTryCast)

  /** The same cast, of a number that stands for the time. */
  private def from(e: Cast, number: Expression): Call = Call.of(e.withNewChildren(Seq(number)))

  private def asSeconds(micros: Expression): Expression =
    MakeDecimal(PreciseTimestampConversion(micros, micros.dataType, LongType), 19, 6, nullOnOverflow = true)
}
