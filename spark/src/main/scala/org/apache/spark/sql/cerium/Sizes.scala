package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.plans.LeftExistence
import org.apache.spark.sql.catalyst.plans.logical.statsEstimation.EstimationUtils
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.joins.BaseJoinExec

object Sizes {

  /** The bytes that an operator returns: measured where AQE has run it, and otherwise guessed from its inputs.
   *
   *  Spark's own guess for a join is the product of its sides, which would make any join seem larger than any table.
   *  Most joins follow a foreign key, and return at most the rows of the larger side.
   */
  def estimate(plan: SparkPlan): BigInt = plan match {
    case stage: QueryStageExec if stage.isMaterialized => stage.getRuntimeStatistics.sizeInBytes
    case _ if plan.children.isEmpty => plan.logicalLink.fold(BigInt(plan.conf.defaultSizeInBytes))(_.stats.sizeInBytes)
    case join: BaseJoinExec =>
      join.joinType match {
        case LeftExistence(_) => estimate(join.left)
        case _ => join.children.map(resized(_, join)).max
      }
    case _ => plan.children.map(resized(_, plan)).sum
  }

  /** The size of `child`'s rows if they had `parent`'s columns. */
  private def resized(child: SparkPlan, parent: SparkPlan): BigInt =
    estimate(child) * EstimationUtils.getSizePerRow(parent.output) / EstimationUtils.getSizePerRow(child.output)
}
