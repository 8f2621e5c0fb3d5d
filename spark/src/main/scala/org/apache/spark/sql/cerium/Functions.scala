package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.EvalMode.{ANSI, LEGACY}
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** A function of the engine's.
 *
 *  @param args
 *   if the call can raise an error, the expression's own children, so that [[SparkErrors]] can replay it
 *  @param checksSum
 *   a null in the first argument stands for a sum that overflowed, and is an error
 */
final private[cerium] case class Call(
    name: String,
    args: Seq[Expression],
    mode: EvalMode.Value = LEGACY,
    raises: Boolean = false,
    checksSum: Boolean = false)

/** Which of Spark's expressions the engine implements. Arguments have types that [[Types]] translates. */
private[cerium] object Functions {

  /** Functions that take the expression's children as they are, whatever their types, and never fail. */
  private val plain: Map[Class[_], String] = Map(
    classOf[Not] -> "not",
    classOf[IsNull] -> "is_null",
    classOf[IsNotNull] -> "is_not_null",
    classOf[IsNaN] -> "is_nan",
    classOf[EqualTo] -> "equal",
    classOf[EqualNullSafe] -> "null_safe_equal",
    classOf[LessThan] -> "less",
    classOf[LessThanOrEqual] -> "less_equal",
    classOf[GreaterThan] -> "greater",
    classOf[GreaterThanOrEqual] -> "greater_equal",
    classOf[If] -> "case",
    classOf[CaseWhen] -> "case",
    classOf[Coalesce] -> "coalesce",
    classOf[Least] -> "least",
    classOf[Greatest] -> "greatest",
    classOf[NormalizeNaNAndZero] -> "normalize",
    classOf[Sqrt] -> "sqrt",
    classOf[BitwiseNot] -> "bit_not",
    classOf[BitwiseAnd] -> "bit_and",
    classOf[BitwiseOr] -> "bit_or",
    classOf[BitwiseXor] -> "bit_xor",
    classOf[UnscaledValue] -> "unscaled_value",
    classOf[StartsWith] -> "starts_with",
    classOf[EndsWith] -> "ends_with",
    classOf[Contains] -> "contains",
    classOf[Length] -> "length",
    classOf[Year] -> "year",
    classOf[Quarter] -> "quarter",
    classOf[Month] -> "month",
    classOf[DayOfMonth] -> "day",
    classOf[DateDiff] -> "date_diff"
  )

  private val operators: Map[Class[_], String] = Map(
    classOf[Add] -> "add",
    classOf[Subtract] -> "subtract",
    classOf[Multiply] -> "multiply",
    classOf[Divide] -> "divide",
    classOf[IntegralDivide] -> "integral_divide",
    classOf[Remainder] -> "remainder",
    classOf[Pmod] -> "pmod"
  )

  def callFor(e: Expression): Option[Call] = plain.get(e.getClass).map(Call(_, e.children)).orElse(special.lift(e))

  private val special: PartialFunction[Expression, Call] = {
    case e: And => Call("and", operands(e, e.getClass, Nil))
    case e: Or => Call("or", operands(e, e.getClass, Nil))
    case In(value, list) if list.nonEmpty =>
      if (list.forall(_.isInstanceOf[Literal])) Call("in", value +: list) else Call("or", list.map(EqualTo(value, _)))
    case InSet(value, set) if set.nonEmpty => Call("in", value +: set.toSeq.map(Literal(_, value.dataType)))

    case e: BinaryArithmetic if operators.contains(e.getClass) && Numbers.isExact(e) =>
      fallible(operators(e.getClass), e, e.evalMode, Numbers.canFault(e))
    case e @ UnaryMinus(child, ansi) if Numbers.negatesExactly(child.dataType) =>
      fallible("negate", e, modeOf(ansi), child.dataType.isInstanceOf[IntegralType])
    case e @ Abs(child, ansi) if Numbers.negatesExactly(child.dataType) =>
      fallible("abs", e, modeOf(ansi), child.dataType.isInstanceOf[IntegralType])
    case e: Round if Numbers.roundsExactly(e) => rounding("round", e)
    case e: BRound if Numbers.roundsExactly(e) => rounding("bround", e)
    case ShiftLeft(value, distance) => shift("shift_left", value, distance)
    case ShiftRight(value, distance) => shift("shift_right", value, distance)
    case ShiftRightUnsigned(value, distance) => shift("shift_right_unsigned", value, distance)
    case e: MakeDecimal => fallible("make_decimal", e, modeOf(!e.nullOnOverflow))
    case e: CheckOverflow => fallible("cast", e, modeOf(!e.nullOnOverflow))
    case e: CheckOverflowInSum => fallible("cast", e, modeOf(!e.nullOnOverflow)).copy(checksSum = !e.nullOnOverflow)
    case e: DecimalDivideWithOverflowCheck =>
      fallible("divide", e, modeOf(!e.nullOnOverflow)).copy(checksSum = !e.nullOnOverflow)

    case e: Cast if e.child.dataType == NullType => Call("coalesce", Seq(Literal(null, e.dataType)))
    case e: Cast if e.dataType == StringType && isFormatted(e.child.dataType) =>
      Call("cast", e.children, modeOf(e.ansiEnabled)) // The mode picks how small decimals are written.
    case e: Cast if Numbers.castsExactly(e) =>
      fallible("cast", e, e.evalMode, Numbers.castCanFault(e.child.dataType, e.dataType))

    case Like(text, pattern @ Literal(source: UTF8String, _), escape) if isPlainPattern(source.toString, escape) =>
      Call("like", Seq(text, pattern, Literal(escape.toString)))
    case e: Substring if e.dataType == StringType => Call("substring", e.children)
    case Concat(parts) if parts.nonEmpty => Call("concat", parts)
    case DateAdd(date, days) => Call("date_add", Seq(date, Cast(days, IntegerType)))
    case DateSub(date, days) => Call("date_sub", Seq(date, Cast(days, IntegerType)))

    case XxHash64(values, seed) => Call("xxhash64", Literal(seed) +: values)
    // A filter from a subquery is in the current format. A literal one need not be.
    case BloomFilterMightContain(filter, value) if !filter.foldable => Call("might_contain", Seq(value, filter))
  }

  /** A call that cannot fault is the same in every mode, and the engine may then run it on any row. */
  private def fallible(name: String, e: Expression, mode: EvalMode.Value, canFault: Boolean = true): Call =
    Call(name, e.children, if (canFault) mode else LEGACY, raises = canFault && mode == ANSI)

  /** An integer has no digits after the point. */
  private def rounding(name: String, e: RoundBase): Call =
    if (e.dataType.isInstanceOf[IntegralType]) Call("coalesce", Seq(e.left)) else Call(name, e.children)

  private def shift(name: String, value: Expression, distance: Expression): Call =
    Call(name, Seq(value, Cast(distance, value.dataType)))

  private def modeOf(ansi: Boolean): EvalMode.Value = if (ansi) ANSI else LEGACY

  private def operands(e: Expression, connective: Class[_], rest: List[Expression]): List[Expression] = e match {
    case BinaryOperator(left, right) if e.getClass == connective =>
      operands(left, connective, operands(right, connective, rest))
    case _ => e :: rest
  }

  private def isFormatted(dataType: DataType): Boolean = dataType match {
    case BooleanType | _: IntegralType | _: DecimalType => true
    case DateType => SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY // Else dates may be Julian.
    case _ => false
  }

  /** Spark must raise the error for a misplaced escape. And since it reads invalid UTF-8 as U+FFFD, a pattern that
   *  holds one matches bytes other than its own.
   */
  private def isPlainPattern(pattern: String, escape: Char): Boolean = {
    val chars = pattern.iterator
    def escapesWell = chars.nextOption().exists(next => next == '%' || next == '_' || next == escape)
    escape < 0x80 && chars.forall(char => char != 0xfffd && (char != escape || escapesWell))
  }
}
