package org.apache.spark.sql.cerium

import org.json4s.JValue

import org.apache.spark.sql.catalyst.expressions.{Attribute, NamedExpression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, SinglePartition}
import org.apache.spark.sql.execution.{OrderPreservingUnaryExecNode, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec

/** An operator whose order owes nothing to that of its input. */
trait SortingExec extends CeriumExec

/** Sorts each partition and, given a `limit`, keeps only its first rows. */
final case class CeriumSortExec(sortOrder: Seq[SortOrder], child: SparkPlan, limit: Option[Int] = None)
    extends SortingExec
    with UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = sortOrder

  override def translate(context: PlanContext): Either[Fallback, JValue] =
    context.input(child).flatMap(Nodes.sort(_, sortOrder, limit, child.output, context))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

/** ORDER BY with LIMIT, over a child that has one partition. */
final case class CeriumTakeOrderedExec(
    limit: Int,
    offset: Int,
    sortOrder: Seq[SortOrder],
    projectList: Seq[NamedExpression],
    child: SparkPlan)
    extends SortingExec
    with OrderPreservingUnaryExecNode {
  override def output: Seq[Attribute] = projectList.map(_.toAttribute)
  override def outputPartitioning: Partitioning = SinglePartition
  override protected def outputExpressions: Seq[NamedExpression] = projectList
  override protected def orderingExpressions: Seq[SortOrder] = sortOrder

  override def translate(context: PlanContext): Either[Fallback, JValue] = for {
    input <- context.input(child)
    sorted <- Nodes.sort(input, sortOrder, Some(limit), child.output, context)
    kept = if (offset == 0) sorted else Nodes.limit(sorted, limit, offset, context)
    result <- Nodes.project(kept, projectList, child.output, context)
  } yield result

  /** The same over a child of any number of partitions: each sends its own first rows to one task.
   *  Only a stage's count of partitions is certain, since pruning may leave a scan with none.
   */
  def gathering: CeriumTakeOrderedExec =
    if (child.outputPartitioning.numPartitions == 1 && child
        .collectLeaves()
        .forall(_.isInstanceOf[ExchangeQueryStageExec])) this
    else copy(child = Exchanges.gather(CeriumSortExec(sortOrder, child, Some(limit))))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
