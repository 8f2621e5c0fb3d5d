package org.apache.spark.sql.cerium.scalar

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.cerium.scalar.Call.{fallible, modeOf}
import org.apache.spark.sql.types.IntegralType

private object Arithmetic extends Family {
  private val LongQuotients = "Bridged for decimals whose quotient could have more than 38 digits."
  private val LongDecimals = "Bridged for decimals of more than 34 digits."
  private val OddDigits = "Bridged for more than 20 digits of a float, and for negative digits unless of a decimal."

  operator[Add]("add")
  operator[Subtract]("subtract")
  operator[Multiply]("multiply")
  operator[Divide]("divide")
  operator[IntegralDivide]("integral_divide", LongQuotients)
  operator[Remainder]("remainder", LongQuotients)
  operator[Pmod]("pmod", LongQuotients)
  native[UnaryMinus](limits = LongDecimals) {
    case e @ UnaryMinus(child, ansi) if Numbers.negatesExactly(child.dataType) =>
      fallible("negate", e, modeOf(ansi), child.dataType.isInstanceOf[IntegralType])
  }
  native[Abs](limits = LongDecimals) {
    case e @ Abs(child, ansi) if Numbers.negatesExactly(child.dataType) =>
      fallible("abs", e, modeOf(ansi), child.dataType.isInstanceOf[IntegralType])
  }
  native[Round](limits = OddDigits) { case e if Numbers.roundsExactly(e) => rounding("round", e) }
  native[BRound](limits = OddDigits) { case e if Numbers.roundsExactly(e) => rounding("bround", e) }
  plain[Sqrt]("sqrt")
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
    native[E](limits = limits) { case e if Numbers.isExact(e) => fallible(name, e, e.evalMode, Numbers.canFault(e)) }

  /** An integer has no digits after the point. */
  private def rounding(name: String, e: RoundBase): Call =
    if (e.dataType.isInstanceOf[IntegralType]) Call("coalesce", Seq(e.left)) else Call(name, e.children)

  private def shift(name: String, e: BinaryExpression): Call = Call(name, Seq(e.left, Cast(e.right, e.left.dataType)))

  private def ofSum(name: String, e: Expression, ansi: Boolean): Call =
    fallible(name, e, modeOf(ansi)).copy(checksSum = ansi)
}
