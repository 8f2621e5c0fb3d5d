package org.apache.spark.sql.cerium

import scala.util.Try

import org.json4s.{JField, JInt, JObject, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** The edges of window frames, as plans spell them. */
private[cerium] object WindowFrames {

  /** Spark compares row numbers by subtracting integers, which a farther offset could wrap around. */
  private val MaxOffset = 1 << 30

  def translate(
      frame: SpecifiedWindowFrame,
      order: Seq[SortOrder],
      input: Seq[Attribute],
      context: PlanContext): Either[Fallback, List[JField]] = {
    def edge(bound: Expression): Either[Fallback, JValue] = (frame.frameType, bound, order) match {
      case (_, UnboundedPreceding | UnboundedFollowing, _) => Right(json("unbounded"))
      case (RowFrame, CurrentRow, _) => Right(json("rows", "offset" -> JInt(0)))
      case (RowFrame, IntegerLiteral(offset), _) if offset.toLong.abs <= MaxOffset =>
        Right(json("rows", "offset" -> JInt(offset)))
      case (RangeFrame, CurrentRow, _) => Right(json("peers"))
      case (RangeFrame, _, Seq(key)) =>
        Try(shifted(key, bound)).toOption.flatten
          .toRight(Fallback(s"a range of ${bound.dataType.sql} over ${key.dataType.sql} is not supported"))
          .flatMap(Expressions.translate(_, input, context))
          .map(value => json("value", "value" -> value))
      case _ => Left(Fallback(s"the frame ${frame.sql} is not supported"))
    }
    for {
      lower <- edge(frame.lower)
      upper <- edge(frame.upper)
    } yield List("lower" -> lower, "upper" -> upper)
  }

  private def json(kind: String, fields: JField*): JValue = JObject("kind" -> JString(kind) :: fields.toList)

  /** The current row's key, moved by an offset in the direction of the order. Throws if negating the offset does. */
  private def shifted(key: SortOrder, bound: Expression): Option[Expression] = {
    def folded(e: Expression) = Literal(e.eval(), e.dataType)
    val offset = folded(if (key.direction == Descending) UnaryMinus(bound) else bound)
    val zone = Some(SQLConf.get.sessionLocalTimeZone)
    Some((key.dataType, offset.dataType)).filter(_ => offset.value != null).collect {
      case (DateType, IntegerType) => DateAdd(key.child, offset)
      case (DateType, DayTimeIntervalType(DayTimeIntervalType.DAY, DayTimeIntervalType.DAY)) =>
        DateAdd(key.child, folded(ExtractANSIIntervalDays(offset)))
      case (DateType, _: YearMonthIntervalType) => DateAddYMInterval(key.child, offset)
      case (TimestampType | TimestampNTZType, _: YearMonthIntervalType) =>
        TimestampAddYMInterval(key.child, offset, zone)
      case (TimestampType | TimestampNTZType, _: DayTimeIntervalType | CalendarIntervalType) =>
        TimestampAddInterval(key.child, offset, zone)
      // Spark's decimal may outgrow the key's type. Ours has one more digit, unless there are 38 already.
      case (decimal: DecimalType, same) if same == decimal && decimal.precision < DecimalType.MAX_PRECISION =>
        Add(key.child, offset)
      case (number @ (_: IntegralType | FloatType | DoubleType), same) if same == number => Add(key.child, offset)
    }
  }
}
