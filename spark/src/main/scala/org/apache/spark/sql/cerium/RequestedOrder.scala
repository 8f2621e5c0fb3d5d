package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.expressions.SortOrder
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, RepartitionOperation, Sort}
import org.apache.spark.sql.catalyst.plans.physical.OrderedDistribution
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}

/** Remembers the sorts that a user, a writer or a cache asked for.
 *
 *  Spark removes a sort whose child promises the order already, as a merge join does, and leaves no trace of it. So
 *  while the sort is still there, this strategy, which plans nothing, notes it on the logical operators below.
 */
object RequestedOrder extends SparkStrategy {
  final private case class Request(order: Seq[SortOrder], global: Boolean)
  private val Tag = TreeNodeTag[Request]("cerium.requestedOrder")

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = {
    plan match {
      case sort: Sort => note(sort.child, Request(sort.order, sort.global))
      case _ =>
    }
    Nil
  }

  private def note(plan: LogicalPlan, request: Request): Unit = if (!plan.isInstanceOf[RepartitionOperation]) {
    plan.setTagValue(Tag, request)
    plan.children.foreach(note(_, request))
  }

  /** Whether Spark may have removed a sort on the strength of this operator's order. */
  def reliesOn(plan: SparkPlan): Boolean = plan.logicalLink.flatMap(_.getTagValue(Tag)).exists { request =>
    SortOrder.orderingSatisfies(plan.outputOrdering, request.order) &&
    (!request.global || plan.outputPartitioning.satisfies(OrderedDistribution(request.order)))
  }
}
