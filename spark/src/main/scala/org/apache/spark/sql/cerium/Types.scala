package org.apache.spark.sql.cerium

import org.json4s.{JArray, JObject, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.types._

/** Spark's types as plans spell them. The engine has no kinds for intervals, variants, collations and the like: it holds
 *  them as the integers or bytes that Spark stores. So it is for the plugin to know what may be done with them.
 */
object Types {

  /** The engine recurses over a type. */
  private val MaxDepth = 64

  def translate(dataType: DataType): Either[Fallback, JValue] = spell(dataType, 0)

  def schema(columns: Seq[Attribute]): Either[Fallback, JValue] =
    Fallback.traverse(columns)(column => translate(column.dataType)).map(JArray(_))

  /** A flat type that has a kind of its own. */
  def isBasic(dataType: DataType): Boolean = dataType match {
    case NullType | BooleanType | _: NumericType | DateType | TimestampType | TimestampNTZType | BinaryType => true
    case _ => dataType == StringType // Equal only to strings that compare as bytes and have no length limit.
  }

  /** Whether the engine compares values as Spark does. */
  def isOrdered(dataType: DataType): Boolean = isHashed(dataType) && !holds(dataType, _.isInstanceOf[MapType])

  /** Whether the engine hashes and groups values as Spark does. */
  def isHashed(dataType: DataType): Boolean = !holds(
    dataType,
    {
      case text: StringType => !text.isUTF8BinaryCollation
      case _: VariantType | CalendarIntervalType => true
      case _ => false
    })

  def isNested(dataType: DataType): Boolean = childrenOf(dataType).isDefined

  /** Whether the type, or any within it, passes the test. */
  def holds(dataType: DataType, test: DataType => Boolean): Boolean =
    test(stored(dataType)) || childrenOf(dataType).exists(_._2.exists(holds(_, test)))

  private def stored(dataType: DataType): DataType = UserDefinedType.sqlType(dataType)

  private def childrenOf(dataType: DataType): Option[(String, Seq[DataType])] = Some(stored(dataType)).collect {
    case ArrayType(element, _) => "array" -> Seq(element)
    case MapType(key, value, _) => "map" -> Seq(key, value)
    case StructType(fields) => "struct" -> fields.toSeq.map(_.dataType)
  }

  private def spell(dataType: DataType, depth: Int): Either[Fallback, JValue] = childrenOf(dataType) match {
    case Some(_) if depth == MaxDepth => Left(Fallback(s"a type is nested more than $MaxDepth deep"))
    case Some((_, children)) if children.length > Char.MaxValue => Left(Fallback("a struct has too many fields"))
    case Some((kind, children)) =>
      Fallback.traverse(children)(spell(_, depth + 1)).map(spelled => JObject(kind -> JArray(spelled)))
    case None => flatName(stored(dataType)).map(JString(_)).toRight(Fallback(s"type ${dataType.sql} is not supported"))
  }

  private def flatName(dataType: DataType): Option[String] = dataType match {
    case decimal: DecimalType if decimal.scale < 0 => None
    case _: StringType => Some("string")
    case _: YearMonthIntervalType => Some("integer")
    case _: DayTimeIntervalType | _: TimeType => Some("long")
    case _: VariantType | CalendarIntervalType => Some("binary")
    case _ => Option.when(isBasic(dataType))(dataType.typeName)
  }
}
