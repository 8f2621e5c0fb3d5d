package org.apache.spark.sql.cerium.scalar

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._
import org.apache.spark.sql.types.DecimalType.MAX_PRECISION

private object Rounding extends Family {
  private val FarDigits = "Bridged for more than 38 digits before the point, or after that of a float."
  private val RareFloats = s"$FarDigits Spark's code takes floats whose digits depend on the Java version."

  toDigits[Round]("round", RareFloats)(_.ansiEnabled)
  toDigits[BRound]("bround", RareFloats)(_.ansiEnabled)
  toDigits[RoundCeil]("ceil", FarDigits)(_ => false)
  toDigits[RoundFloor]("floor", FarDigits)(_ => false)
  native[Ceil]() { case e => toWhole("ceil", e.child) }
  native[Floor]() { case e => toWhole("floor", e.child) }

  private def toDigits[E <: RoundBase: ClassTag](name: String, limits: String)(isAnsi: E => Boolean): Unit =
    native[E](limits = limits)(Function.unlift { e =>
      def call(declines: Boolean, raises: Boolean) =
        if (declines) Call.declining(name, e.children, raises) else Call(name, e.children)
      def overflowsIf(can: Boolean) = call(declines = can, raises = can)
      Some(e.right)
        .collect { case Literal(digits: Int, _) if digits >= -MAX_PRECISION => (e.left.dataType, digits) }
        .collect {
          case (FloatType | DoubleType, digits) if digits <= MAX_PRECISION =>
            call(declines = digits < 0 || digits > Numbers.CertainPlaces, raises = false)
          case (_: IntegralType, digits) => if (digits >= 0) Call.of(e.left) else overflowsIf(isAnsi(e))
          case (from: DecimalType, digits) =>
            overflowsIf(digits < 0 && (from.precision - from.scale).max(-digits) == MAX_PRECISION)
        }
    })

  private def toWhole(name: String, value: Expression): Call = value.dataType match {
    case DoubleType => Call(name, Seq(value))
    case decimal: DecimalType if decimal.scale > 0 => Call(name, Seq(value, Literal(0)))
    case _ => Call.of(value)
  }
}
