package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.trees.TreePattern.DYNAMIC_PRUNING_SUBQUERY
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.exchange.Exchange

/** Remembers the sides of joins whose keys prune the other side's partitions.
 *
 *  Spark plans such a side twice, for the join and for the scan's filter, and drops the filter unless the two plans are
 *  the same. So this strategy, which plans nothing, marks both, and nothing inside them is thinned.
 */
object PruningSources extends SparkStrategy {
  private val Tag = TreeNodeTag[Unit]("cerium.pruningSource")

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = {
    plan match {
      case join: Join if join.containsPattern(DYNAMIC_PRUNING_SUBQUERY) =>
        for {
          source <- join.flatMap(_.expressions.flatMap(_.collect { case by: DynamicPruningSubquery => by.buildQuery }))
          side <- join.children if side.sameResult(source)
        } Seq(source, side).foreach(_.foreach(_.setTagValue(Tag, ())))
      case _ =>
    }
    Nil
  }

  /** An exchange has no logical operator of its own. */
  def include(plan: SparkPlan): Boolean = plan match {
    case _: Exchange | _: DeferredExchangeExec => include(plan.children.head)
    case _ => plan.logicalLink.exists(_.getTagValue(Tag).isDefined)
  }
}
