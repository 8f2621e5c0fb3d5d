package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/** What the types alone tell of arithmetic and numeric casts: whether the engine matches Spark, and whether any value
 *  can fault, which is to overflow or to be a zero divisor.
 */
private object Numbers {

  /** Java refuses a remainder whose quotient has more digits than Spark's context allows. */
  def isExact(e: BinaryArithmetic): Boolean = (e, e.left.dataType, e.right.dataType) match {
    case (_: Remainder | _: Pmod | _: IntegralDivide, left: DecimalType, right: DecimalType) =>
      wholeDigits(left) + right.scale <= DecimalType.MAX_PRECISION
    case _ => true
  }

  /** Scala's BigDecimal rounds to 34 digits as it negates, or does not, depending on where the value came from. */
  def negatesExactly(dataType: DataType): Boolean = dataType match {
    case decimal: DecimalType => decimal.precision <= 34
    case _ => true
  }

  def castsExactly(cast: Cast): Boolean = (cast.child.dataType, cast.dataType) match {
    // The result follows the digits of Double.toString. Beyond these bounds they differ between Java versions.
    case (FloatType | DoubleType, to: DecimalType) => wholeDigits(to) <= 15 && to.scale <= 20
    // Spark checks some of these by way of a double, which can round a long fraction up to the next integer.
    case (from: DecimalType, ByteType | ShortType | IntegerType) if cast.ansiEnabled =>
      from.precision <= 15 || from.scale <= 6
    case (BooleanType | _: NumericType, BooleanType | _: NumericType) => true
    case _ => false
  }

  /** Leaves out whatever could overflow, and the digits of a double that differ between Java versions. */
  def roundsExactly(e: RoundBase): Boolean = (e.left.dataType, e.right) match {
    case (FloatType | DoubleType, Literal(digits: Int, _)) => digits >= 0 && digits <= 20
    case (from: DecimalType, Literal(digits: Int, _)) =>
      digits >= 0 || (digits > -DecimalType.MAX_PRECISION && wholeDigits(from) < DecimalType.MAX_PRECISION)
    case (_: IntegralType, Literal(digits: Int, _)) => digits >= 0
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
