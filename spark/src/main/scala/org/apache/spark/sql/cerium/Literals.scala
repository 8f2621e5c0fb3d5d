package org.apache.spark.sql.cerium

import java.lang.{Double => JavaDouble, Float => JavaFloat}
import java.util.HexFormat

import org.json4s.{JBool, JLong, JNull, JObject, JString, JValue}

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{InterpretedUnsafeProjection, Literal}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Catalyst's values as plans spell them, bit for bit. */
object Literals {

  /** `dataType` must be one that [[Types]] translates. */
  def translate(value: Any, dataType: DataType): JValue = (value, dataType) match {
    case (null, _) => JNull
    case (flag: Boolean, _) => JBool(flag)
    case (float: Float, _) => hex(HexFormat.of.toHexDigits(JavaFloat.floatToRawIntBits(float)))
    case (double: Double, _) => hex(HexFormat.of.toHexDigits(JavaDouble.doubleToRawLongBits(double)))
    case (integer: Number, _) => JLong(integer.longValue)
    case (decimal: Decimal, declared: DecimalType) =>
      JString(decimal.toJavaBigDecimal.setScale(declared.scale, java.math.RoundingMode.HALF_UP).toPlainString)
    case (text: UTF8String, _) if text.getBytes.forall(_ >= ' ') => JString(text.toString) // ASCII: bytes are signed.
    case (text: UTF8String, _) => hex(HexFormat.of.formatHex(text.getBytes))
    case (bytes: Array[Byte], _) => hex(HexFormat.of.formatHex(bytes))
    case _ => hex(HexFormat.of.formatHex(bytesInRow(value, dataType)))
  }

  private def bytesInRow(value: Any, dataType: DataType): Array[Byte] =
    InterpretedUnsafeProjection.createProjection(Seq(Literal(value, dataType)))(InternalRow.empty).getBinary(0)

  private def hex(digits: String): JValue = JObject("hex" -> JString(digits))
}
