package org.apache.spark.sql.cerium

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive.{Cost, CostEvaluator, SimpleCostEvaluator}
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.internal.SQLConf

/** An exchange in disguise, which AQE therefore does not start. AQE plans anew whenever a stage ends, and
 *  [[ThinExchanges]] then decides again. One that is still there when its stage starts runs as a part of that stage.
 *
 *  @param rebuild puts the exchange back on top of a child
 *  @param kept the share of the rows that it is expected to keep, having waited
 */
final case class DeferredExchangeExec(
    override val outputPartitioning: Partitioning,
    kept: Double,
    child: SparkPlan,
    @transient rebuild: SparkPlan => SparkPlan)
    extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override protected def stringArgs: Iterator[Any] = Iterator(outputPartitioning)
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
  override protected def doExecute(): RDD[InternalRow] =
    throw SparkException.internalError("An exchange is still deferred")
}

object DeferredExchangeExec {
  def apply(exchange: Exchange): DeferredExchangeExec =
    DeferredExchangeExec(exchange.outputPartitioning, 1, exchange.child, child => exchange.withNewChildren(Seq(child)))

  def restoreAll(plan: SparkPlan): SparkPlan =
    plan.transformUp { case deferred: DeferredExchangeExec => deferred.rebuild(deferred.child) }
}

/** AQE adopts a new plan only if it has no more shuffles than the current one, whose deferred ones it cannot see. */
final class DeferralAwareCosts extends CostEvaluator {
  override def evaluateCost(plan: SparkPlan): Cost = {
    val sparks = SimpleCostEvaluator(SQLConf.get.getConf(SQLConf.ADAPTIVE_FORCE_OPTIMIZE_SKEWED_JOIN))
    val restored = DeferredExchangeExec.restoreAll(plan)
    PlanCost(sparks.evaluateCost(restored), isProvisional = restored ne plan)
  }
}

/** AQE asks only how a new plan compares with the current one. Any is better than one that waits to be replaced. */
final private case class PlanCost(sparks: Cost, isProvisional: Boolean) extends Cost {
  override def compare(current: Cost): Int = (current: @unchecked) match {
    case PlanCost(_, true) => -1
    case PlanCost(other, false) => sparks.compare(other)
  }
}
