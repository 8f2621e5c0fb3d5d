package org.apache.spark.sql.cerium.scalar

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.cerium.scalar.Call.{fallible, modeOf}
import org.apache.spark.sql.types.{Decimal, DecimalType, IntegralType}

private object Arithmetic extends Family {
  private val LongQuotients =
    "Spark's code takes decimals whose quotient has over 38 digits. Without ANSI, types that allow one are bridged."
  private val LongDecimals = "Spark's code takes decimals with over 34 digits, which it rounds."

  /** Scala's BigDecimal rounds to this many digits as it negates. */
  private val NegatedDigits = 34

  operator[Add]("add")
  operator[Subtract]("subtract")
  operator[Multiply]("multiply")
  operator[Divide]("divide")
  operator[IntegralDivide]("integral_divide", LongQuotients)
  operator[Remainder]("remainder", LongQuotients)
  operator[Pmod]("pmod", LongQuotients)
  native[UnaryMinus](limits = LongDecimals) {
    case e if !holdsLongLiteral(e.child) => negation("negate", e, e.failOnError)
  }
  native[Abs](limits = LongDecimals) { case e if !holdsLongLiteral(e.child) => negation("abs", e, e.failOnError) }
  plain[NormalizeNaNAndZero]("normalize")

  plain[BitwiseNot]("bit_not")
  plain[BitwiseAnd]("bit_and")
  plain[BitwiseOr]("bit_or")
  plain[BitwiseXor]("bit_xor")
  native[ShiftLeft]() { case e => shift("shift_left", e) }
  native[ShiftRight]() { case e => shift("shift_right", e) }
  native[ShiftRightUnsigned]() { case e => shift("shift_right_unsigned", e) }

  plain[UnscaledValue]("unscaled_value")
  native[MakeDecimal]() { case e => fallible("make_decimal", e, modeOf(!e.nullOnOverflow)) }
  native[CheckOverflow]() { case e => fallible("cast", e, modeOf(!e.nullOnOverflow)) }
  native[CheckOverflowInSum]() { case e => ofSum("cast", e, !e.nullOnOverflow) }
  native[DecimalDivideWithOverflowCheck]() { case e => ofSum("divide", e, !e.nullOnOverflow) }

  private def operator[E <: BinaryArithmetic: ClassTag](name: String, limits: String = ""): Unit =
    native[E](limits = limits) {
      case e if !Numbers.hasLongQuotients(e) => fallible(name, e, e.evalMode, Numbers.canFault(e))
      // Java may refuse such a row in any mode, but only an ANSI call is kept from rows that Spark would not evaluate.
      case e if e.evalMode == EvalMode.ANSI => Call.declining(name, e.children, raises = true)
    }

  /** Rounding a decimal can make it overflow, whatever the mode. */
  private def negation(name: String, e: Expression, ansi: Boolean): Call = e.dataType match {
    case decimal: DecimalType if decimal.precision > NegatedDigits => Call.declining(name, e.children, raises = true)
    case other => fallible(name, e, modeOf(ansi), other.isInstanceOf[IntegralType])
  }

  /** A literal carries a precision of its own, which it would lose on its way through the engine. */
  private def holdsLongLiteral(e: Expression): Boolean = e.dataType.isInstanceOf[DecimalType] && e.exists {
    case Literal(decimal: Decimal, _) => decimal.toJavaBigDecimal.precision > NegatedDigits
    case _ => false
  }

  private def shift(name: String, e: BinaryExpression): Call = Call(name, Seq(e.left, Cast(e.right, e.left.dataType)))

  private def ofSum(name: String, e: Expression, ansi: Boolean): Call =
    fallible(name, e, modeOf(ansi)).copy(checksSum = ansi)
}
