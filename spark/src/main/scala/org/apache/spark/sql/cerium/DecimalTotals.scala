package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.catalyst.expressions.aggregate.{Complete, Final}
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution.aggregate.{AggregateCodegenSupport, BaseAggregateExec}

/** What happens to a decimal total that outgrows its precision, which depends on where Spark's operator keeps it. */
sealed trait DecimalTotals

object DecimalTotals {

  /** In an UnsafeRow, it becomes null at once. */
  case object Bounded extends DecimalTotals

  /** In an object, it may shrink again. Otherwise it becomes null when the step writes its buffer. */
  case object Unbounded extends DecimalTotals

  /** In an object, which the function's result is then computed from. */
  case object Evaluated extends DecimalTotals

  /** The same, and both steps are one piece of generated code, so that no buffer is written between them. */
  case object Fused extends DecimalTotals

  def of(op: BaseAggregateExec): DecimalTotals = {
    val inVariables = op match {
      case generated: AggregateCodegenSupport =>
        op.groupingExpressions.isEmpty && op.conf.wholeStageEnabled && generated.supportCodegen
      case _ => false
    }
    val buffers = op.aggregateExpressions.flatMap(_.aggregateFunction.aggBufferAttributes)
    val evaluates = op.aggregateExpressions.exists(call => call.mode == Final || call.mode == Complete)
    val fused = inVariables && op.child.outputPartitioning == SinglePartition &&
      (!evaluates || op.child.isInstanceOf[BaseAggregateExec])
    if (!inVariables && buffers.forall(buffer => UnsafeRow.isMutable(buffer.dataType))) Bounded
    else if (fused) Fused
    else if (evaluates) Evaluated
    else Unbounded
  }
}
