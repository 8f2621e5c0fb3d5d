package org.apache.spark.sql.cerium.scalar

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.cerium.Expressions
import org.apache.spark.sql.cerium.scalar.Call.fallible
import org.apache.spark.sql.types._

/** Sums and differences of times and intervals, and the intervals' own functions. */
private object TimeArithmetic extends TimeFamily {
  private val LegacyIntervals = "Bridged under `spark.sql.legacy.interval.enabled`."
  private val CalendarIntervals = "Bridged for the intervals of `make_interval`."

  /** A unit of `timestampadd` and `timestampdiff`. Only one of the fields is not zero. */
  final private case class Step(months: Int = 0, days: Int = 0, micros: Long = 0)
  private val Steps = Map(
    "MICROSECOND" -> Step(micros = 1),
    "MILLISECOND" -> Step(micros = MICROS_PER_MILLIS),
    "SECOND" -> Step(micros = MICROS_PER_SECOND),
    "MINUTE" -> Step(micros = MICROS_PER_MINUTE),
    "HOUR" -> Step(micros = MICROS_PER_HOUR),
    "DAY" -> Step(days = 1),
    "WEEK" -> Step(days = 7),
    "MONTH" -> Step(months = 1),
    "QUARTER" -> Step(months = 3),
    "YEAR" -> Step(months = 12)
  )
  private object DiffUnit {
    def unapply(name: String): Option[Step] = Steps.get(name.toUpperCase(Locale.ROOT))
  }
  private object AddUnit {
    def unapply(name: String): Option[Step] = DiffUnit.unapply(if (name.equalsIgnoreCase("DAYOFYEAR")) "DAY" else name)
  }

  native[AddMonths]() { case e => checked("add_months", e.left, e.right) }
  native[DateAddYMInterval](WithIntervals) { case e => checked("add_months", e.left, e.right) }
  native[DateAddInterval](WithIntervals) { case e =>
    checked("add_interval", e.left, e.right, Literal(e.ansiEnabled), Zones.of(e))
  }
  native[TimestampAddInterval](WithIntervals) { case e => zoned("add_interval", e) }
  native[TimestampAddYMInterval](WithIntervals) { case e => zoned("add_interval", e) }
  native[TimestampAdd]() { case e @ TimestampAdd(AddUnit(Step(months, days, micros)), quantity, time, _) =>
    checked("timestampadd", quantity, time, Literal(months), Literal(days), Literal(micros), Zones.of(e, time.dataType))
  }

  native[SubtractDates](WithIntervals, LegacyIntervals) {
    case e if !e.legacyInterval => checked("subtract_times", e.left, e.right)
  }
  native[SubtractTimestamps](WithIntervals, LegacyIntervals) {
    case e if !e.legacyInterval => zoned("subtract_times", e)
  }
  native[MonthsBetween]() { case e => checked("months_between", e.date1, e.date2, e.roundOff, Zones.of(e)) }
  native[TimestampDiff]() { case e @ TimestampDiff(DiffUnit(Step(months, days, micros)), start, end, _) =>
    val zone = Zones.of(e, end.dataType)
    if (months > 0) Call("whole_months_between", Seq(start, end, Literal(months), zone))
    else {
      val unit = days * MICROS_PER_DAY + micros
      val args = Seq(start, end, Literal(unit), zone)
      Call.declining("whole_units_between", args, raises = unit == 1)
    }
  }

  native[Add](WithIntervals, CalendarIntervals) { case e if isAnsiInterval(e) => exact("add", e) }
  native[Subtract](WithIntervals, CalendarIntervals) { case e if isAnsiInterval(e) => exact("subtract", e) }
  native[Abs](WithIntervals) { case e if isAnsiInterval(e) => exact("abs", e) }
  native[UnaryMinus](WithIntervals) {
    case e if isAnsiInterval(e) => exact("negate", e)
    case e if e.dataType == CalendarIntervalType => Call.declining("negate_interval", e.children, e.failOnError)
  }
  native[MultiplyYMInterval](WithIntervals) { case e => checked("interval_multiply", e.left, e.right) }
  native[MultiplyDTInterval](WithIntervals) { case e => checked("interval_multiply", e.left, e.right) }
  native[DivideYMInterval](WithIntervals) { case e => checked("interval_divide", e.left, e.right) }
  native[DivideDTInterval](WithIntervals) { case e => checked("interval_divide", e.left, e.right) }
  // Spark starts with the divisor, and may stop there.
  native[IntegralDivide](WithIntervals, "Bridged for an interval whose own expression can fail.") {
    case e if isAnsiInterval(e.left) && !Expressions.canFail(e.left) =>
      Call.declining("interval_quotient", e.children, raises = e.evalMode == EvalMode.ANSI)
  }
  // What try_add and its like become. Spark also catches the errors of the operands.
  native[TryEval](WithIntervals, "Bridged if an operand can fail.")(Function.unlift { e =>
    val calls = (Dates.functions ++ functions).filter(_.key == FunctionKey.of(e.child)).flatMap(_.translate(e.child))
    calls.find(!_.args.exists(Expressions.canFail)).map(_.copy(mode = EvalMode.TRY, raises = false))
  })

  native[MakeYMInterval](WithIntervals) { case e => checked("make_ym_interval", e.children: _*) }
  native[MakeDTInterval](WithIntervals) { case e => checked("make_dt_interval", e.children: _*) }
  native[MakeInterval](WithIntervals) { case e => Call.declining("make_interval", e.children, e.failOnError) }
  native[ExtractANSIIntervalYears](WithIntervals) { case e => Call("interval_quotient", Seq(e.child, Literal(12))) }
  native[ExtractANSIIntervalMonths](WithIntervals) { case e => field(e, 1, 12) }
  native[ExtractANSIIntervalDays](WithIntervals) { case e =>
    Call("interval_quotient", Seq(e.child, Literal(MICROS_PER_DAY)))
  }
  native[ExtractANSIIntervalHours](WithIntervals) { case e => field(e, MICROS_PER_HOUR, MICROS_PER_DAY) }
  native[ExtractANSIIntervalMinutes](WithIntervals) { case e => field(e, MICROS_PER_MINUTE, MICROS_PER_HOUR) }
  native[ExtractANSIIntervalSeconds](WithIntervals) { case e => field(e, 1, MICROS_PER_MINUTE) }

  private def isAnsiInterval(e: Expression): Boolean = e.dataType.isInstanceOf[AnsiIntervalType]

  private def zoned(name: String, e: BinaryExpression with TimeZoneAwareExpression): Call =
    checked(name, e.left, e.right, Zones.of(e, e.left.dataType))

  /** The function for integers, checked whatever the session's mode. */
  private def exact(name: String, e: Expression): Call = fallible(name, e, EvalMode.ANSI)

  private def field(e: UnaryExpression, unit: Long, nextUnit: Long): Call =
    Call("interval_field", Seq(e.child, Literal(unit), Literal(nextUnit)))
}
