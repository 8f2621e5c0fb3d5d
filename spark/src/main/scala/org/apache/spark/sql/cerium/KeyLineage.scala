package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, ExplodeBase, Expression, Inline, NamedExpression}
import org.apache.spark.sql.catalyst.plans.{InnerLike, JoinType, LeftExistence, LeftOuter, RightOuter}
import org.apache.spark.sql.execution.{FilterExec, GenerateExec, ProjectExec, SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, ENSURE_REQUIREMENTS, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec

/** Follows a join's keys down through the operators below which rows may be dropped by key instead of above. */
object KeyLineage {

  /** An operator, its columns that hold the keys, and which of its parent's children it is. */
  final case class Step(plan: SparkPlan, keys: Seq[Attribute], childIndex: Int)

  /** From `plan` down, for as long as the keys stay together. Empty if they are not plain columns. */
  def of(plan: SparkPlan, keys: Seq[Expression]): Seq[Step] = {
    val top = allOf(keys)(Some(_).collect { case column: Attribute => column }).map(Step(plan, _, 0))
    Iterator.iterate(top)(_.flatMap(below)).takeWhile(_.isDefined).flatten.toSeq
  }

  private def below(step: Step): Option[Step] = step.plan match {
    case plan if !plan.expressions.forall(_.deterministic) => None
    case ProjectExec(columns, child) => allOf(step.keys)(origin(columns)).map(Step(child, _, 0))
    case aggregate: BaseAggregateExec =>
      allOf(step.keys)(origin(aggregate.resultExpressions)(_).flatMap(origin(aggregate.groupingExpressions)))
        .map(Step(aggregate.child, _, 0))
    case GenerateExec(_: ExplodeBase | _: Inline, _, _, _, child) if step.keys.forall(child.outputSet.contains) =>
      Some(Step(child, step.keys, 0))
    case join: BaseJoinExec =>
      passingSides(join.joinType)
        .map(side => Step(join.children(side), step.keys, side))
        .find(side => step.keys.forall(side.plan.outputSet.contains))
    case _: FilterExec | _: SortExec | _: BroadcastExchangeExec | _: DeferredExchangeExec |
        ShuffleExchangeExec(_, _, ENSURE_REQUIREMENTS, _) =>
      Some(Step(step.plan.children.head, step.keys, 0))
    case _ => None
  }

  /** The sides of a join whose rows, when dropped, take just their own results with them. */
  private def passingSides(joinType: JoinType): Seq[Int] = joinType match {
    case _: InnerLike => Seq(0, 1)
    case LeftOuter | LeftExistence(_) => Seq(0)
    case RightOuter => Seq(1)
    case _ => Nil
  }

  private def origin(columns: Seq[NamedExpression])(key: Attribute): Option[Attribute] =
    columns.find(_.exprId == key.exprId).collect {
      case column: Attribute => column
      case Alias(column: Attribute, _) => column
    }

  private def allOf[A](items: Seq[A])(find: A => Option[Attribute]): Option[Seq[Attribute]] =
    Some(items.flatMap(find)).filter(_.length == items.length)
}
