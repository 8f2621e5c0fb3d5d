package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** What the types alone tell of arithmetic and numeric casts, such as whether any value can fault, which is to overflow
 *  or to be a zero divisor.
 */
private object Numbers {

  /** The engine rounds every double below 2^53 to this many places or fewer. To more, it declines a few. */
  val CertainPlaces = 14

  def hasLongQuotients(e: BinaryArithmetic): Boolean = (e, e.left.dataType, e.right.dataType) match {
    case (_: Remainder | _: Pmod | _: IntegralDivide, left: DecimalType, right: DecimalType) =>
      wholeDigits(left) + right.scale > DecimalType.MAX_PRECISION
    case _ => false
  }

  def castCanFault(from: DataType, to: DataType): Boolean = (from, to) match {
    case (_, BooleanType | FloatType | DoubleType) | (BooleanType, _: IntegralType) => false
    case (BooleanType, to: DecimalType) => wholeDigits(to) < 1
    case (from: IntegralType, to: IntegralType) => from.defaultSize > to.defaultSize
    case (from: IntegralType, to: DecimalType) => wholeDigits(to) < DecimalType.forType(from).precision
    case (from: DecimalType, to: IntegralType) => wholeDigits(from) > (to.defaultSize * 8 - 1) * math.log10(2)
    case (from: DecimalType, to: DecimalType) => !holds(to, wholeDigits(from), from.scale)
    case _ => true
  }

  def canFault(e: BinaryArithmetic): Boolean = (e, e.left.dataType, e.right.dataType, e.dataType) match {
    case (_: DivModLike | _: Pmod, _, _, _) if !isSafeDivisor(e.right) => true
    case (_: Add | _: Subtract, left: DecimalType, right: DecimalType, result: DecimalType) =>
      wholeDigits(result) <= wholeDigits(left).max(wholeDigits(right))
    case (_: Multiply, left: DecimalType, right: DecimalType, result: DecimalType) =>
      !holds(result, wholeDigits(left) + wholeDigits(right), left.scale + right.scale)
    case (_: Divide, left: DecimalType, right: DecimalType, result: DecimalType) =>
      !holds(result, wholeDigits(left) + right.scale, left.scale)
    case (_: Pmod, _, right: DecimalType, result: DecimalType) => !holds(result, wholeDigits(right), right.scale)
    case (_: DivModLike | _: Pmod, _, _, _) => false
    case (_, _, _, result) => result.isInstanceOf[IntegralType]
  }

  /** Dividing the least integer by -1 overflows. */
  private def isSafeDivisor(e: Expression): Boolean = e match {
    case Literal(decimal: Decimal, _) => !decimal.isZero
    case Literal(number: Number, _) => number.doubleValue != 0 && number.doubleValue != -1
    case _ => false
  }

  private def wholeDigits(decimal: DecimalType): Int = decimal.precision - decimal.scale

  /** Rounding to a smaller scale can carry into one more digit. */
  private def holds(decimal: DecimalType, digits: Int, scale: Int): Boolean =
    wholeDigits(decimal) >= digits + (if (decimal.scale < scale) 1 else 0)
}
