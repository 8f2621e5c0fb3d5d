package org.apache.spark.sql.cerium

import scala.collection.mutable

import org.json4s.{JArray, JBool, JField, JInt, JNothing, JObject, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeReference, Expression}
import org.apache.spark.sql.types.DataType

/** One of the engine's primitive aggregates. It takes in `args`, or else the `merged` columns of its own kind. */
final private[cerium] case class Accumulator(
    function: String,
    columnTypes: Seq[DataType],
    args: Seq[Expression],
    merged: Option[Seq[Expression]] = None,
    filter: Option[Expression] = None,
    options: List[JField] = Nil)

/** The accumulators of one aggregate node. Functions that need the same one share it. */
final private[cerium] class Accumulators {
  import Accumulators.Entry

  private val entries = mutable.ArrayBuffer.empty[Entry]

  /** Whether one of them must see all of a group's rows in the task before it lets the group go. */
  var needWholeGroups = false

  /** Returns the accumulator's columns. Its errors point at `owner`. */
  def add(accumulator: Accumulator, owner: Expression): Seq[Attribute] =
    entries.find(entry => Accumulators.same(entry.accumulator, accumulator)).map(_.columns).getOrElse {
      entries += Entry(accumulator, owner, accumulator.columnTypes.map(AttributeReference(accumulator.function, _)()))
      entries.last.columns
    }

  def columns: Seq[Attribute] = entries.toSeq.flatMap(_.columns)

  def args: Seq[Expression] = entries.toSeq.flatMap(_.accumulator.args)

  def translate(input: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] =
    Fallback.traverse(entries.toSeq)(_.translate(input, context)).map(JArray(_))
}

private object Accumulators {
  final private case class Entry(accumulator: Accumulator, owner: Expression, columns: Seq[Attribute]) {
    def translate(input: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] =
      for {
        dataType <- Types.translate(accumulator.columnTypes.head)
        argTypes <- Fallback.traverse(accumulator.args)(arg => Types.translate(arg.dataType))
        args <- Nodes.expressions(accumulator.merged.getOrElse(accumulator.args), input, context)
        filter <- Fallback.traverse(accumulator.filter.toSeq)(Expressions.translate(_, input, context))
      } yield JObject(
        List(
          "function" -> JString(accumulator.function),
          "id" -> JInt(context.expressionId(owner)),
          "type" -> dataType,
          "args" -> args,
          "merge" -> JBool(accumulator.merged.isDefined),
          "of" -> accumulator.merged.fold[JValue](JNothing)(_ => JArray(argTypes))
        ) ++ filter.map("filter" -> _) ++ accumulator.options)
  }

  private def same(a: Accumulator, b: Accumulator): Boolean =
    (a.args ++ a.filter).forall(_.deterministic) && canonical(a) == canonical(b)

  private def canonical(accumulator: Accumulator): Accumulator =
    accumulator.copy(
      args = accumulator.args.map(_.canonicalized),
      merged = accumulator.merged.map(_.map(_.canonicalized)),
      filter = accumulator.filter.map(_.canonicalized))
}
