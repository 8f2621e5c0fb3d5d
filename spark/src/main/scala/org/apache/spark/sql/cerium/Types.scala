package org.apache.spark.sql.cerium

import org.json4s.{JArray, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.types._

/** Spark's types as plans spell them. */
object Types {
  def translate(dataType: DataType): Either[Fallback, JValue] = dataType match {
    case NullType | BooleanType | ByteType | ShortType | IntegerType | LongType | FloatType | DoubleType | DateType |
        TimestampType | TimestampNTZType | BinaryType =>
      Right(JString(dataType.typeName))
    case decimal: DecimalType if decimal.scale >= 0 => Right(JString(decimal.typeName))
    case StringType => Right(JString("string")) // Equal only to strings that compare as bytes and have no length limit.
    case _ => Left(Fallback(s"type ${dataType.sql} is not supported"))
  }

  def schema(columns: Seq[Attribute]): Either[Fallback, JValue] =
    Fallback.traverse(columns)(column => translate(column.dataType)).map(JArray(_))
}
