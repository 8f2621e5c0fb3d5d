package org.apache.spark.sql.cerium

import org.json4s._

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.execution.joins._

/** The engine has one kind of join, a hash join, which takes the keys as the query wrote them. */
trait CeriumJoinExec extends CeriumExec with BaseJoinExec {
  def buildSide: BuildSide
  protected def isBroadcast: Boolean

  /** Spark's operator over the same children, which knows the result's columns and partitioning. */
  protected def counterpart: SparkPlan
  override def output: Seq[Attribute] = counterpart.output
  override def outputPartitioning: Partitioning = counterpart.outputPartitioning

  protected def typeName: Either[Fallback, String] = joinType match {
    case _: InnerLike => Right("inner")
    case LeftOuter => Right("left_outer")
    case RightOuter => Right("right_outer")
    case FullOuter => Right("full_outer")
    case LeftSemi => Right("left_semi")
    case LeftAnti => Right("left_anti")
    case _: ExistenceJoin => Right("existence")
    case other => Left(Fallback(s"join type $other is not supported"))
  }

  protected def engineKeys(keys: Seq[Expression]): Seq[Expression] = keys

  protected def input(side: BuildSide, context: PlanContext): Either[Fallback, JValue] =
    context.input(if (side == BuildLeft) left else right)

  override def translate(context: PlanContext): Either[Fallback, JValue] = for {
    name <- typeName
    leftInput <- input(BuildLeft, context)
    rightInput <- input(BuildRight, context)
    leftExprs <- Nodes.keys(engineKeys(leftKeys), left.output, context)
    rightExprs <- Nodes.keys(engineKeys(rightKeys), right.output, context)
    test <- Fallback.traverse(condition.toSeq)(Expressions.translate(_, left.output ++ right.output, context))
  } yield context.node(
    "join",
    "type" -> JString(name),
    "left" -> leftInput,
    "right" -> rightInput,
    "left_keys" -> leftExprs,
    "right_keys" -> rightExprs,
    "condition" -> test.headOption.getOrElse(JNothing),
    "build" -> JString(if (buildSide == BuildLeft) "left" else "right"),
    "broadcast" -> JBool(isBroadcast)
  )
}

object CeriumJoinExec {

  /** An exchange that has not run yet will be converted along with the join. */
  def canReadBroadcast(built: SparkPlan): Either[Fallback, Unit] = built match {
    case exchange: BroadcastExchangeExec => Operators.replace(exchange).map(_ => ())
    case _ => Fallback.when(!Exchanges.isNative(built), "Spark has already built the broadcast table")
  }
}

final case class CeriumBroadcastHashJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan,
    isNullAwareAntiJoin: Boolean)
    extends CeriumJoinExec {
  override protected def isBroadcast: Boolean = true

  @transient override protected lazy val counterpart: SparkPlan =
    BroadcastHashJoinExec(leftKeys, rightKeys, joinType, buildSide, condition, left, right, isNullAwareAntiJoin)

  override def outputOrdering: Seq[SortOrder] = counterpart.outputOrdering

  override protected def typeName: Either[Fallback, String] =
    if (isNullAwareAntiJoin) Right("null_aware_anti") else super.typeName

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}

object CeriumBroadcastHashJoinExec {
  def from(join: BroadcastHashJoinExec): Either[Fallback, CeriumExec] = {
    import join._
    CeriumJoinExec.canReadBroadcast(if (buildSide == BuildLeft) left else right).map { _ =>
      CeriumBroadcastHashJoinExec(leftKeys, rightKeys, joinType, buildSide, condition, left, right, isNullAwareAntiJoin)
    }
  }
}

/** Stands for both sort-merge and shuffled hash joins. It may spill, and so keeps no order. */
final case class CeriumHashJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan,
    isSkewJoin: Boolean)
    extends CeriumJoinExec {
  override protected def isBroadcast: Boolean = false

  @transient override protected lazy val counterpart: SparkPlan =
    SortMergeJoinExec(leftKeys, rightKeys, joinType, condition, left, right, isSkewJoin)

  override def nodeName: String = if (isSkewJoin) s"${super.nodeName}(skew=true)" else super.nodeName
  override protected def stringArgs: Iterator[Any] = Iterator(leftKeys, rightKeys, joinType, buildSide, condition)

  override protected def withNewChildrenInternal(newLeft: SparkPlan, newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)
}

object CeriumHashJoinExec {
  def from(join: ShuffledJoin): CeriumExec = {
    val smaller = if (Estimate.bytes(join.left) < Estimate.bytes(join.right)) BuildLeft else BuildRight
    import join.{condition, isSkewJoin, joinType, left, leftKeys, right, rightKeys}
    CeriumHashJoinExec(leftKeys, rightKeys, joinType, smaller, condition, left, right, isSkewJoin)
  }
}
