package org.apache.spark.sql.cerium

import org.json4s.JValue

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans.{Inner, InnerLike, JoinType, LeftExistence, LeftOuter, RightOuter}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.{BroadcastNestedLoopJoinExec, CartesianProductExec}

/** A join without keys is a hash join in which every row has the same one. */
trait KeylessJoinExec extends CeriumJoinExec {
  override def leftKeys: Seq[Expression] = Nil
  override def rightKeys: Seq[Expression] = Nil
  override protected def engineKeys(keys: Seq[Expression]): Seq[Expression] = Seq(Literal(0.toByte))
}

final case class CeriumBroadcastNestedLoopJoinExec(
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan)
    extends KeylessJoinExec {
  override protected def isBroadcast: Boolean = true

  @transient override protected lazy val counterpart: SparkPlan =
    BroadcastNestedLoopJoinExec(left, right, buildSide, joinType, condition)

  override def outputOrdering: Seq[SortOrder] = counterpart.outputOrdering

  private def streamed: SparkPlan = if (buildSide == BuildLeft) right else left

  /** Whether a broadcast row has a match is known only to a task that has seen all the streamed rows. */
  private def needsOneTask: Boolean = (joinType, buildSide) match {
    case (_: InnerLike, _) | (RightOuter, BuildLeft) | (LeftOuter | LeftExistence(_), BuildRight) => false
    case _ => true
  }

  @transient private lazy val gathered = Exchanges.gather(streamed)

  override protected def input(side: BuildSide, context: PlanContext): Either[Fallback, JValue] =
    if (side != buildSide && needsOneTask) context.input(session.withActive(gathered)) else super.input(side, context)

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}

object CeriumBroadcastNestedLoopJoinExec {
  def from(join: BroadcastNestedLoopJoinExec): Either[Fallback, CeriumExec] = {
    val native = CeriumBroadcastNestedLoopJoinExec(join.joinType, join.buildSide, join.condition, join.left, join.right)
    for {
      _ <- CeriumJoinExec.canReadBroadcast(if (join.buildSide == BuildLeft) join.left else join.right)
      _ <- Fallback.when(
        native.needsOneTask && Estimate.bytes(native.streamed) > join.conf.filesMaxPartitionBytes,
        "the join keeps rows of its broadcast side, and its other side is too large for one task"
      )
    } yield native
  }
}

/** A task for each pair of the children's partitions. */
final case class CeriumCartesianProductExec(condition: Option[Expression], left: SparkPlan, right: SparkPlan)
    extends KeylessJoinExec {
  override def joinType: JoinType = Inner
  override def buildSide: BuildSide = BuildRight
  override protected def isBroadcast: Boolean = false

  @transient override protected lazy val counterpart: SparkPlan = CartesianProductExec(left, right, condition)

  override def combineInputs(nodeId: Int, inputs: Seq[RDD[NativeInput]]): RDD[NativeInput] =
    inputs.head.glom().cartesian(inputs.last.glom()).mapPartitionsInternal(_.flatMap(pair => pair._1 ++ pair._2))

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}
