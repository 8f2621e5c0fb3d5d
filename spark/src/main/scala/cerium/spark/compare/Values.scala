package cerium.spark.compare

import java.lang.Double.{doubleToLongBits, isFinite, longBitsToDouble}
import java.nio.charset.StandardCharsets.UTF_8
import java.util.HexFormat

import scala.collection.immutable.ArraySeq

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.{UTF8String, VariantVal}

/** Spark's values in a form where `==` means "bit for bit": 0.0 is not -0.0, and a string is its bytes under any collation.
 *  All NaNs are one value, because the JVM does not keep their payloads.
 */
private object Values {
  type Row = Vector[Any]

  private val RelativeTolerance = 1e-9

  final private case class Real(bits: Long) {
    def value: Double = longBitsToDouble(bits)
    override def toString: String = value.toString
  }

  final private case class Bytes(bytes: ArraySeq.ofByte) {
    override def toString: String = {
      val array = bytes.unsafeArray
      if (UTF8String.fromBytes(array).isValid) s"'${new String(array, UTF_8)}'"
      else s"X'${HexFormat.of.formatHex(array)}'"
    }
  }

  def ofRow(row: InternalRow, schema: StructType): Row =
    Vector.tabulate(schema.length)(i => of(row.get(i, schema(i).dataType), schema(i).dataType))

  private def of(value: Any, dataType: DataType): Any = (value, dataType) match {
    case (_, userType: UserDefinedType[_]) => of(value, userType.sqlType)
    case (number: Double, _) => Real(doubleToLongBits(number))
    case (number: Float, _) => Real(doubleToLongBits(number.toDouble))
    case (number: Decimal, _) => number.toJavaBigDecimal
    case (text: UTF8String, _) => ofBytes(text.getBytes)
    case (bytes: Array[Byte], _) => ofBytes(bytes)
    case (variant: VariantVal, _) => Vector(ofBytes(variant.getMetadata), ofBytes(variant.getValue))
    case (row: InternalRow, struct: StructType) => ofRow(row, struct)
    case (array: ArrayData, ArrayType(element, _)) => ofArray(array, element)
    case (map: MapData, MapType(key, item, _)) => Vector(ofArray(map.keyArray(), key), ofArray(map.valueArray(), item))
    case _ => value
  }

  private def ofBytes(bytes: Array[Byte]): Bytes = Bytes(new ArraySeq.ofByte(bytes))

  private def ofArray(array: ArrayData, element: DataType): Vector[Any] =
    Vector.tabulate(array.numElements())(i => of(array.get(i, element), element))

  /** Equality, except that the floating-point numbers within two values may differ by what reordering a sum changes. */
  def close(left: Any, right: Any): Boolean = (left, right) match {
    case (a: Real, b: Real) if isFinite(a.value) && isFinite(b.value) =>
      (a.value - b.value).abs <= RelativeTolerance * a.value.abs.max(b.value.abs)
    case (a: Vector[_], b: Vector[_]) => a.corresponds(b)(close)
    case _ => left == right
  }

  def show(value: Any): String = value match {
    case items: Vector[_] => items.map(show).mkString("(", ", ", ")")
    case _ => String.valueOf(value)
  }
}
