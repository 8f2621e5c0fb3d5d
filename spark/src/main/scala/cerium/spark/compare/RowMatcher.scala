package cerium.spark.compare

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, ExprId, Expression, ScalarSubquery}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.logical.{Expand, LogicalPlan, Union}
import org.apache.spark.sql.types.DoubleType

import cerium.spark.compare.Values.Row

/** Matches rows bit for bit, except in the columns marked inexact. */
final private class RowMatcher(val inexact: IndexedSeq[Boolean]) {
  def matches(left: Row, right: Row): Boolean =
    left.indices.forall(i => if (inexact(i)) Values.close(left(i), right(i)) else left(i) == right(i))

  /** Those of `rows` that are left once each has been paired, if it can be, with a different one of `candidates`. */
  def unmatched(rows: Seq[Row], candidates: Seq[Row]): Seq[Row] = {
    val unused = candidates.to(mutable.ArrayBuffer).groupBy(exactPart)
    rows.filterNot { row =>
      unused.get(exactPart(row)).exists { similar =>
        val index = similar.lastIndexWhere(matches(row, _))
        if (index >= 0) similar.remove(index)
        index >= 0
      }
    }
  }

  private def exactPart(row: Row): Row = row.indices.filterNot(inexact).map(row).toVector
}

private object RowMatcher {

  /** A column is inexact if it derives from an aggregate whose rounding depends on the order of its input. */
  def forOutputOf(optimized: LogicalPlan): RowMatcher = {
    val inexact = inexactAttributes(optimized)
    new RowMatcher(optimized.output.map(column => inexact(column.exprId)).toIndexedSeq)
  }

  private def inexactAttributes(plan: LogicalPlan): Set[ExprId] = {
    val below = plan.children.flatMap(inexactAttributes).toSet
    def isInexact(expression: Expression): Boolean = expression.exists {
      case attribute: Attribute => below(attribute.exprId)
      case subquery: ScalarSubquery => forOutputOf(subquery.plan).inexact.head
      case function: AggregateFunction => function.dataType == DoubleType && !picksOneInput(function)
      case _ => false
    }
    def fedBy(sources: Seq[Seq[Expression]]): Seq[ExprId] =
      plan.output.zip(sources.transpose).collect { case (column, inputs) if inputs.exists(isInexact) => column.exprId }

    below ++ (plan match {
      case union: Union => fedBy(union.children.map(_.output))
      case expand: Expand => fedBy(expand.projections)
      case _ => plan.expressions.collect { case alias: Alias if isInexact(alias) => alias.exprId }
    })
  }

  private def picksOneInput(function: AggregateFunction): Boolean = function match {
    case _: Min | _: Max | _: MaxMinBy | _: First | _: Last => true
    case _ => false
  }
}
