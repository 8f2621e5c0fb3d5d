package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.{BinaryType, DataType}

private object Structs extends Family {
  native[CreateNamedStruct](AnyType) { case e => Call("struct", e.valExprs) }
  native[GetStructField](AnyType) { case e => Call("field", Seq(e.child, Literal(e.ordinal))) }
  plain[OrderKey]("order_key", Ordered)
}

/** Bytes that compare as the array or struct `child` does. Only the engine computes them. */
final case class OrderKey(child: Expression) extends UnaryExpression with Unevaluable {
  override def dataType: DataType = BinaryType
  override protected def withNewChildInternal(newChild: Expression): OrderKey = copy(newChild)
}
