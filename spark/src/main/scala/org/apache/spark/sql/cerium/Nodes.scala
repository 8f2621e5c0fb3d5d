package org.apache.spark.sql.cerium

import org.json4s._

import org.apache.spark.sql.catalyst.expressions.{Attribute, Descending, Expression, NullsFirst, SortOrder}
import org.apache.spark.sql.cerium.scalar.OrderKey
import org.apache.spark.sql.types.DataType

/** The pieces of plans that several operators write. An optional field is `JNothing` where it is absent. */
object Nodes {
  def expressions(all: Seq[Expression], columns: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] =
    Fallback.traverse(all)(Expressions.translate(_, columns, context)).map(JArray(_))

  /** Expressions that rows are grouped, joined or partitioned by. */
  def keys(all: Seq[Expression], columns: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] =
    checkKeys(all, Types.isHashed).flatMap(_ => expressions(all, columns, context))

  def sortKeys(order: Seq[SortOrder], columns: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] = for {
    _ <- checkKeys(order, Types.isOrdered)
    keys <- Fallback.traverse(order) { key =>
      Expressions.translate(comparable(key.child), columns, context).map { expression =>
        JObject(
          "expr" -> expression,
          "descending" -> JBool(key.direction == Descending),
          "nulls_first" -> JBool(key.nullOrdering == NullsFirst))
      }
    }
  } yield JArray(keys)

  /** A flat value that orders as `key` does. */
  def comparable(key: Expression): Expression = if (Types.isNested(key.dataType)) OrderKey(key) else key

  private def checkKeys(keys: Seq[Expression], isKnown: DataType => Boolean): Either[Fallback, Unit] =
    keys.map(_.dataType).find(!isKnown(_)).map(odd => Fallback(s"keys of type ${odd.sql} are not supported")).toLeft(())

  def project(
      input: JValue,
      results: Seq[Expression],
      columns: Seq[Attribute],
      context: PlanContext): Either[Fallback, JValue] =
    expressions(results, columns, context).map(exprs => context.node("project", "input" -> input, "exprs" -> exprs))

  def sort(
      input: JValue,
      order: Seq[SortOrder],
      limit: Option[Int],
      columns: Seq[Attribute],
      context: PlanContext): Either[Fallback, JValue] =
    sortKeys(order, columns, context).map { keys =>
      context.node("sort", "input" -> input, "keys" -> keys, "limit" -> limit.fold[JValue](JNothing)(JInt(_)))
    }

  /** As in Spark's physical operators, `limit` includes the rows that `offset` skips, and is -1 if there is none. */
  def limit(input: JValue, limit: Int, offset: Int, context: PlanContext): JValue = {
    val count = if (limit < 0) JNothing else JInt((limit - offset).max(0))
    context.node("limit", "input" -> input, "count" -> count, "offset" -> JInt(offset))
  }
}
