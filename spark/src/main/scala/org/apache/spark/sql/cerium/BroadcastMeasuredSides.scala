package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, JoinSelectionHelper}
import org.apache.spark.sql.catalyst.plans.logical.{Join, NO_BROADCAST_AND_REPLICATION}
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{QueryStageExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, ShuffledJoin}

/** Has AQE measure a [[Thinning]]'s source, and broadcasts it if it turns out small, so that the target is not shuffled.
 *  Spark's threshold is far lower, because its tables are larger and slower to build.
 *
 *  This runs before Spark adds exchanges and sorts, each time that AQE plans.
 */
object BroadcastMeasuredSides extends Rule[SparkPlan] with JoinSelectionHelper {

  /** How many times larger than the source the target must be to pay for an extra shuffle or a broadcast. */
  private val LeastRatio = 2

  override def apply(plan: SparkPlan): SparkPlan =
    if (!Thinning.isOn(conf)) plan
    else
      plan.transformUp {
        case join: ShuffledJoin if !isHinted(join) => Thinning.of(join).filter(pays).fold[SparkPlan](join)(replan)
      }

  /** Hints with a name are the user's. Of Spark's own, only one rules a broadcast out. */
  private def isHinted(join: SparkPlan): Boolean = join.logicalLink.exists {
    case logical: Join =>
      (logical.hint.leftHint ++ logical.hint.rightHint)
        .flatMap(_.strategy)
        .exists(hint => hint.hintAliases.nonEmpty || hint == NO_BROADCAST_AND_REPLICATION)
    case _ => false
  }

  private def needsShuffle(leaf: SparkPlan): Boolean = leaf match {
    case scan: FileSourceScanExec => !scan.bucketedScan
    case _ => !leaf.isInstanceOf[QueryStageExec]
  }

  private def pays(thinning: Thinning): Boolean =
    Estimate.bytes(thinning.source) * LeastRatio <= Estimate.bytes(thinning.target) &&
      !thinning.target.isInstanceOf[QueryStageExec] && Operators.replace(thinning.join).isRight

  private def replan(thinning: Thinning): SparkPlan = thinning.source match {
    case stage: ShuffleQueryStageExec if stage.isMaterialized => broadcast(thinning).getOrElse(thinning.join)
    case _: QueryStageExec | _: ShuffleExchangeExec => thinning.join
    case _ if !thinning.target.collectLeaves().exists(needsShuffle) => thinning.join
    case source => // Spark would add no exchange, and so measure nothing, if the source is partitioned already.
      val partitioning = HashPartitioning(thinning.sourceKeys, conf.numShufflePartitions)
      val measured = ShuffleExchangeExec(partitioning, source, ENSURE_REQUIREMENTS)
      thinning.join.withNewChildren(thinning.join.children.updated(thinning.sourceIndex, measured))
  }

  private def broadcast(thinning: Thinning): Option[SparkPlan] = {
    import thinning.join.{condition, joinType, left, leftKeys, right, rightKeys}
    val side = if (thinning.sourceIndex == 0) BuildLeft else BuildRight
    val canBuild = if (side == BuildLeft) canBuildBroadcastLeft(joinType) else canBuildBroadcastRight(joinType)
    Option.when(canBuild && Estimate.bytes(thinning.source) <= Thinning.mostBroadcastBytes(thinning.join)) {
      BroadcastHashJoinExec(leftKeys, rightKeys, joinType, side, condition, left, right)
    }
  }
}
