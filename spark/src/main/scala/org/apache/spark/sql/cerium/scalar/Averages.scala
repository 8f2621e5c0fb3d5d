package org.apache.spark.sql.cerium.scalar

import java.math.{BigDecimal => JavaBigDecimal, BigInteger}

import org.apache.spark.sql.catalyst.expressions.{DecimalDivideWithOverflowCheck, Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types.{Decimal, DecimalType}

private object Averages extends Family {
  native[DecimalDivideWithOverflowCheck](limits = "A sum of more than 38 digits is left to Spark's code.") {
    case DecimalDivideWithOverflowCheck(OutgrownTotal(bytes, _), count, _, _, nullOnOverflow) =>
      Call.declining("decline", Seq(bytes, count), raises = !nullOnOverflow)
  }
}

/** A decimal sum that does not fit its type, from the bytes of its unscaled value. Only Spark's code computes it. */
final case class OutgrownTotal(child: Expression, dataType: DecimalType) extends UnaryExpression with CodegenFallback {
  override protected def nullSafeEval(bytes: Any): Decimal =
    Decimal(new JavaBigDecimal(new BigInteger(bytes.asInstanceOf[Array[Byte]]), dataType.scale))

  override protected def withNewChildInternal(newChild: Expression): OutgrownTotal = copy(child = newChild)
}
