package org.apache.spark.sql.cerium

import org.json4s.{JField, JInt, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.{Ascending, Attribute, Expression, NamedExpression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{Distribution, Partitioning}
import org.apache.spark.sql.execution.{SortExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.window.{WindowExecBase, WindowGroupLimitExec, WindowGroupLimitMode}

/** An operator that sees its rows as partitions, each with an order. */
trait WindowingExec extends CeriumExec with UnaryExecNode {
  def partitionSpec: Seq[Expression]
  def orderSpec: Seq[SortOrder]

  protected def inputAndKeys(context: PlanContext): Either[Fallback, Seq[JField]] = for {
    input <- context.input(child)
    keys <- Nodes.sortKeys(partitionSpec.map(SortOrder(_, Ascending)) ++ orderSpec, child.output, context)
    _ <- Fallback.when(
      orderSpec.exists(key => Expressions.canFail(key.child)),
      "an order key can fail, and Spark evaluates it only to break ties")
  } yield Seq("input" -> input, "keys" -> keys, "partition_keys" -> JInt(partitionSpec.length))
}

/** A window over ranks and accumulators, whose columns are projected to Spark's results. */
final case class CeriumWindowExec(
    windowExpression: Seq[NamedExpression],
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    child: SparkPlan)
    extends WindowExecBase
    with WindowingExec {

  override def translate(context: PlanContext): Either[Fallback, JValue] = {
    val functions = new WindowFunctions(orderSpec)
    for {
      results <- Fallback.traverse(windowExpression)(functions.compose)
      source <- inputAndKeys(context)
      fields <- functions.translate(child.output, context)
      window = context.node("window", source ++ fields: _*)
      result <- Nodes.project(window, child.output ++ results, child.output ++ functions.columns, context)
    } yield result
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

/** An operator that drops early the rows which a filter on their rank will drop. */
sealed trait RankLimitExec extends WindowingExec {
  protected def op: String
  def rankLikeFunction: Expression
  def limit: Int

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override protected def holdsRows: Boolean = false

  override def translate(context: PlanContext): Either[Fallback, JValue] = for {
    _ <- Fallback.when(orderSpec.isEmpty, "the rank has no order")
    function <- WindowFunctions.rankName(rankLikeFunction, orderSpec)
    source <- inputAndKeys(context)
  } yield context.node(op, source ++ Seq("function" -> JString(function), "limit" -> JInt(limit)): _*)
}

/** Drops all of them, from sorted input. */
final case class CeriumWindowGroupLimitExec(
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    rankLikeFunction: Expression,
    limit: Int,
    mode: WindowGroupLimitMode,
    child: SparkPlan)
    extends RankLimitExec {
  override protected def op: String = "group_limit"
  private def original = WindowGroupLimitExec(partitionSpec, orderSpec, rankLikeFunction, limit, mode, child)

  override def requiredChildDistribution: Seq[Distribution] = original.requiredChildDistribution
  override def requiredChildOrdering: Seq[Seq[SortOrder]] = original.requiredChildOrdering

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

object CeriumWindowGroupLimitExec {
  def from(op: WindowGroupLimitExec): CeriumWindowGroupLimitExec = {
    val child = op.child match {
      case sort: SortExec if sort.sortOrder == op.requiredChildOrdering.head =>
        sort.mapChildren(CeriumShortlistExec(op.partitionSpec, op.orderSpec, op.rankLikeFunction, op.limit, _))
      case sorted => sorted
    }
    CeriumWindowGroupLimitExec(op.partitionSpec, op.orderSpec, op.rankLikeFunction, op.limit, op.mode, child)
  }
}

/** Drops most of them, before they are sorted. */
final case class CeriumShortlistExec(
    partitionSpec: Seq[Expression],
    orderSpec: Seq[SortOrder],
    rankLikeFunction: Expression,
    limit: Int,
    child: SparkPlan)
    extends RankLimitExec {
  override protected def op: String = "shortlist"
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
