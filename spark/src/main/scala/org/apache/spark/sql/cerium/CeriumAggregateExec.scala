package org.apache.spark.sql.cerium

import org.json4s.{JBool, JValue}

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSeq, Expression, NamedExpression}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.truncatedString
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.{BaseAggregateExec, MergingSessionsExec}

/** A hash aggregate over accumulators, whose columns are projected to Spark's buffers, and those to its results. */
final case class CeriumAggregateExec(
    requiredChildDistributionExpressions: Option[Seq[Expression]],
    groupingExpressions: Seq[NamedExpression],
    aggregateExpressions: Seq[AggregateExpression],
    aggregateAttributes: Seq[Attribute],
    initialInputBufferOffset: Int,
    resultExpressions: Seq[NamedExpression],
    decimals: DecimalTotals,
    child: SparkPlan)
    extends BaseAggregateExec
    with CeriumExec {

  override def isStreaming: Boolean = false
  override def numShufflePartitions: Option[Int] = None

  override def allAttributes: AttributeSeq =
    child.output ++ aggregateBufferAttributes ++ aggregateAttributes ++
      aggregateExpressions.flatMap(_.aggregateFunction.inputAggBufferAttributes)

  override def simpleString(maxFields: Int): String = {
    def list(items: Seq[Expression]) = truncatedString(items, "[", ", ", "]", maxFields)
    s"$nodeName(keys=${list(groupingExpressions)}, functions=${list(aggregateExpressions)})"
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)

  private def evaluates: Boolean = aggregateExpressions.exists(call => call.mode == Final || call.mode == Complete)

  /** A step that asks for no distribution cannot count on seeing all of a key's rows, so a later one merges them. The
   *  step that makes a DISTINCT exact does ask.
   */
  private def mayFlush: Boolean = requiredChildDistributionExpressions.isEmpty && !evaluates

  override def translate(context: PlanContext): Either[Fallback, JValue] = {
    val accumulators = new Accumulators
    val keys = groupingExpressions.map(_.toAttribute)
    // Of two errors in one row, Spark meets that of a declarative function first.
    val inSparksOrder =
      aggregateExpressions.zipWithIndex.sortBy(_._1.aggregateFunction.isInstanceOf[ImperativeAggregate])
    for {
      composed <- Fallback.traverse(inSparksOrder) { case (call, place) => compose(call, accumulators).map(place -> _) }
      values = composed.sortBy(_._1).map(_._2)
      input <- context.input(child)
      keyExprs <- Nodes.keys(groupingExpressions, inputAttributes, context)
      calls <- accumulators.translate(inputAttributes, context)
      flushes = JBool(mayFlush && !accumulators.needWholeGroups)
      fields = Seq("input" -> input, "keys" -> keyExprs, "accumulators" -> calls, "may_flush" -> flushes)
      result <- results(context.node("aggregate", fields: _*), keys, accumulators.columns, values.flatten, context)
    } yield result
  }

  private def compose(call: AggregateExpression, accumulators: Accumulators): Either[Fallback, Seq[Expression]] = {
    val incoming = Option.when(call.mode == Final || call.mode == PartialMerge) {
      call.aggregateFunction.inputAggBufferAttributes
    }
    AggregateBuffers.compose(new AggregateStep(accumulators, call, incoming, evaluates, decimals))
  }

  private def results(
      aggregate: JValue,
      keys: Seq[Attribute],
      columns: Seq[Attribute],
      values: Seq[Expression],
      context: PlanContext): Either[Fallback, JValue] = {
    if (aggregateExpressions.nonEmpty && !evaluates) {
      Nodes.project(aggregate, keys ++ values, keys ++ columns, context)
    } else { // Two steps, since Spark evaluates every function, even where the results turn out not to need it.
      Nodes
        .project(aggregate, keys ++ values, keys ++ columns, context)
        .flatMap(Nodes.project(_, resultExpressions, keys ++ aggregateAttributes, context))
    }
  }
}

object CeriumAggregateExec {

  /** The result keeps no order, even in place of a sort aggregate. */
  def from(op: BaseAggregateExec, child: SparkPlan): Either[Fallback, CeriumAggregateExec] =
    Fallback
      .when(op.isStreaming || op.isInstanceOf[MergingSessionsExec], "streams and sessions are not supported")
      .flatMap(_ => Fallback.when(LooseDecimals.showIn(op), "a result shows the scale of an approximate percentile"))
      .map { _ =>
        CeriumAggregateExec(
          op.requiredChildDistributionExpressions,
          op.groupingExpressions,
          op.aggregateExpressions,
          op.aggregateAttributes,
          op.initialInputBufferOffset,
          op.resultExpressions,
          DecimalTotals.of(op),
          child
        )
      }
}
