package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.CurrentOrigin
import org.apache.spark.sql.cerium.Expressions
import org.apache.spark.sql.types.{ArrayType, DataType, MapType, StructType}

/** Casts of arrays, maps and structs, as ordinary casts of their parts. */
private object NestedCasts extends Family {
  native[Cast](AnyType, "Bridged for an array, map or struct if the cast of one of its parts is.")((byParts _).unlift)

  private def byParts(e: Cast): Option[Call] = Some((e.child.dataType, e.dataType)).collect {
    case (from: ArrayType, to: ArrayType) if isNative(e, from.elementType, to.elementType) =>
      Lambdas.transform(e.child)(part(e, _, to.elementType))
    case (from: MapType, to: MapType) if castsEntries(e, from, to) =>
      Lambdas.transformEntries(e.child)(part(e, _, to.keyType), (_, value) => part(e, value, to.valueType))
    case (from: StructType, to: StructType) if from.lazyZip(to).forall((a, b) => isNative(e, a.dataType, b.dataType)) =>
      val fields = to.indices.map(i => part(e, GetStructField(e.child, i), to(i).dataType))
      Call("case", Seq(IsNull(e.child), Literal(null, to), CreateStruct(fields)))
  }

  /** With the whole cast's mode and time zone, and its place in the query for errors to quote. */
  private def part(whole: Cast, value: Expression, to: DataType): Expression =
    CurrentOrigin.withOrigin(whole.origin)(whole.copy(child = value, dataType = to))

  private def isNative(whole: Cast, from: DataType, to: DataType): Boolean =
    Expressions.lacking(part(whole, Lambdas.variable(from), to)).isEmpty

  /** A key that `try_cast` cannot convert would be null. */
  private def castsEntries(whole: Cast, from: MapType, to: MapType): Boolean =
    isNative(whole, from.keyType, to.keyType) && isNative(whole, from.valueType, to.valueType) &&
      (whole.evalMode != EvalMode.TRY || Cast.canUpCast(from.keyType, to.keyType))
}
