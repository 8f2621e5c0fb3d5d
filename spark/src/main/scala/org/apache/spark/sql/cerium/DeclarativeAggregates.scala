package org.apache.spark.sql.cerium

import scala.reflect.ClassTag

import org.json4s.{JBool, JInt, JString}

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.cerium.DecimalTotals.{Bounded, Evaluated, Fused}
import org.apache.spark.sql.cerium.scalar.OutgrownTotal
import org.apache.spark.sql.types._

/** The functions whose result is an expression over their buffer. */
private object DeclarativeAggregates extends AggregateFamily {
  private val Collated = "Spark runs it for collated strings."

  buffered[Count]() { case (Count(children), step) => count(step, children, step.incoming) }
  buffered[Sum]() { case (sum, step) => sumBuffer(sum, step) }
  native[Average]("Spark runs it for decimals of more than 28 digits, if there are no keys and only one partition.") {
    case (average, step) if !hasCappedSum(average) || !isUnwritten(step) =>
      output(average, step, averageBuffer(average, step))
    case (average, step) if step.decimals == Evaluated => Seq(wideAverage(average, step))
  }

  buffered[Min](Collated) { case (Min(child), step) if isOrdered(child) => Seq(extreme(step, "min", child, 0)) }
  buffered[Max](Collated) { case (Max(child), step) if isOrdered(child) => Seq(extreme(step, "max", child, 0)) }
  buffered[MinBy](Collated) { case (function, step) if isOrdered(function.orderingExpr) => by(step, "min", function) }
  buffered[MaxBy](Collated) { case (function, step) if isOrdered(function.orderingExpr) => by(step, "max", function) }
  buffered[First]("Spark runs the partial step if it ignores nulls and its argument can fail.") {
    case (First(child, false), step) => onlyIfPicked(step, child)(pick(step, "first", _, ignoreNulls = false))
    case (First(child, true), step) if !mayFail(step, child) => pick(step, "first", child, ignoreNulls = true)
  }
  buffered[Last]() { case (Last(child, ignoreNulls), step) => pick(step, "last", child, ignoreNulls) }

  buffered[BitAggregate]() { case (function, step) =>
    step.accumulate(function.nodeName, Seq(function.dataType), function.children, step.incoming)
  }

  buffered[CentralMomentAgg]() { case (function, step) =>
    moments(step, function.children.head, function.aggBufferAttributes.length - 1, step.incoming)
  }
  buffered[Covariance]() { case (function, step) => comoments(step, function.left, function.right, 4, step.incoming) }
  buffered[PearsonCorrelation]() { case (function, step) =>
    comoments(step, function.left, function.right, 6, step.incoming)
  }
  buffered[RegrSlope]() { case (RegrSlope(y, x), step) => regression(step, x, y) }
  buffered[RegrIntercept]() { case (RegrIntercept(y, x), step) => regression(step, x, y) }

  private def buffered[F <: DeclarativeAggregate: ClassTag](limits: String = "")(
      buffer: PartialFunction[(F, AggregateStep), Seq[Expression]]): Unit =
    native[F](limits) {
      case call @ (function, step) if buffer.isDefinedAt(call) => output(function, step, buffer(call))
    }

  private def output(function: DeclarativeAggregate, step: AggregateStep, buffer: Seq[Expression]): Seq[Expression] =
    if (step.evaluates) Seq(evaluate(function, buffer)) else buffer

  private def evaluate(function: DeclarativeAggregate, buffer: Seq[Expression]): Expression = {
    val values = function.aggBufferAttributes.map(_.exprId).zip(buffer).toMap
    function.evaluateExpression.transformUp { case attribute: Attribute => values(attribute.exprId) }
  }

  /** Like Spark, it never evaluates a child that cannot be null. */
  private def count(step: AggregateStep, children: Seq[Expression], merged: Option[Seq[Expression]]): Seq[Attribute] = {
    val counted = children.filter(_.nullable && merged.isEmpty) match {
      case Seq() => Literal.TrueLiteral
      case Seq(only) => only
      case several => If(several.map(IsNull).reduce[Expression](Or), Literal(null, BooleanType), Literal.TrueLiteral)
    }
    step.accumulate("count", Seq(LongType), Seq(counted), merged)
  }

  /** The total, which is null after an overflow; whether there was no input; and if asked for, an outgrown total. */
  private def total(
      step: AggregateStep,
      value: Expression,
      dataType: DataType,
      overflow: String,
      merged: Option[Seq[Expression]],
      showsExcess: Boolean = false): Seq[Attribute] = {
    val summed = if (dataType == DoubleType && value.dataType != DoubleType) Cast(value, DoubleType) else value
    step.accumulate(
      "sum",
      Seq(dataType, BooleanType) ++ Option.when(showsExcess)(BinaryType),
      Seq(summed),
      merged.map(_ ++ Option.when(showsExcess)(Literal(null, BinaryType))),
      "excess" -> JBool(showsExcess),
      "overflow" -> JString(overflow),
      "unbounded" -> JBool(dataType.isInstanceOf[DecimalType] && step.decimals != Bounded),
      "interval" -> JBool(dataType.isInstanceOf[AnsiIntervalType])
    )
  }

  private def overflowOf(dataType: DataType, mode: EvalMode.Value): String = (dataType, mode) match {
    case (_: DecimalType, _) | (LongType | _: AnsiIntervalType, EvalMode.TRY) => "null"
    case (LongType, EvalMode.ANSI) | (_: AnsiIntervalType, _) => "fail"
    case _ => "wrap"
  }

  /** Whether Spark computes the result from a decimal total that it has never had to fit into its type. */
  private def isUnwritten(step: AggregateStep): Boolean = step.decimals == Evaluated || step.decimals == Fused

  private def sumBuffer(sum: Sum, step: AggregateStep): Seq[Expression] = {
    val overflow = (sum.dataType, sum.evalContext.evalMode) match {
      case (_: DecimalType, EvalMode.ANSI) if isUnwritten(step) => "fail"
      case (dataType, mode) => overflowOf(dataType, mode)
    }
    if (sum.aggBufferAttributes.length == 2) {
      total(step, sum.child, sum.dataType, overflow, step.incoming)
    } else { // Here null means that there was no input.
      val columns = total(step, step.incoming.fold(sum.child)(_.head), sum.dataType, overflow, None)
      Seq(If(columns(1), Literal(null, sum.dataType), columns.head))
    }
  }

  private def hasCappedSum(average: Average): Boolean = average.child.dataType match {
    case decimal: DecimalType => decimal.precision + 10 > DecimalType.MAX_PRECISION
    case _ => false
  }

  private def averageTotal(average: Average, step: AggregateStep, showsExcess: Boolean): Seq[Attribute] = {
    val sums = step.incoming.map(buffer => Seq(buffer.head, Literal.FalseLiteral))
    total(
      step,
      average.child,
      average.sumDataType,
      overflowOf(average.sumDataType, average.evalMode),
      sums,
      showsExcess)
  }

  private def averageBuffer(average: Average, step: AggregateStep, showsExcess: Boolean = false): Seq[Expression] =
    averageTotal(average, step, showsExcess).head +: count(step, Seq(average.child), step.incoming.map(_.tail))

  /** Spark may divide a total of more than 38 digits, and the engine then leaves that one division to it. */
  private def wideAverage(average: Average, step: AggregateStep): Expression = {
    val usual = evaluate(average, averageBuffer(average, step, showsExcess = true))
    val excess = averageTotal(average, step, showsExcess = true).last
    val outgrown = OutgrownTotal(excess, average.sumDataType.asInstanceOf[DecimalType])
    val rare = usual.collect { case division: DecimalDivideWithOverflowCheck =>
      division.copy(left = outgrown)
    }
    Coalesce(rare :+ usual)
  }

  private def isOrdered(e: Expression): Boolean = Types.isOrdered(e.dataType)

  /** The least or the greatest value, which lies at `position` in the function's buffer. */
  private def extreme(step: AggregateStep, name: String, value: Expression, position: Int): Attribute = {
    val incoming = step.incoming.map(_(position))
    if (Types.isNested(value.dataType)) {
      val either = incoming.getOrElse(value)
      pickBy(step, name, either, either, laterWinsTies = false).head
    } else {
      step.accumulate(name, Seq(value.dataType), Seq(value), incoming.map(Seq(_))).head
    }
  }

  /** Merging two buffers is the same as taking in a row. */
  private def pickBy(
      step: AggregateStep,
      name: String,
      value: Expression,
      key: Expression,
      laterWinsTies: Boolean): Seq[Attribute] = {
    val args = Seq(value, Nodes.comparable(key))
    step.accumulate(s"${name}_by", args.map(_.dataType), args, None, "later_wins_ties" -> JBool(laterWinsTies))
  }

  private def by(step: AggregateStep, name: String, function: MaxMinBy): Seq[Expression] = {
    val args = step.incoming.getOrElse(function.children)
    val buffer = onlyIfPicked(step, args.head)(pickBy(step, name, _, args(1), laterWinsTies = true))
    if (!Types.isNested(args(1).dataType) || step.evaluates) buffer // The result does not need the key.
    else Seq(buffer.head, extreme(step, name, function.orderingExpr, 1))
  }

  private def pick(step: AggregateStep, name: String, value: Expression, ignoreNulls: Boolean): Seq[Attribute] =
    step.accumulate(
      name,
      Seq(value.dataType, BooleanType),
      Seq(value),
      step.incoming,
      "ignore_nulls" -> JBool(ignoreNulls))

  private def mayFail(step: AggregateStep, e: Expression): Boolean = step.incoming.isEmpty && Expressions.canFail(e)

  /** Spark evaluates `value` only for a row that it picks. So where that can fail, the engine picks the columns that it
   *  reads, and evaluates it for the row that a whole group leaves.
   */
  private def onlyIfPicked(step: AggregateStep, value: Expression)(
      pick: Expression => Seq[Attribute]): Seq[Expression] =
    if (!mayFail(step, value)) pick(value)
    else {
      step.needWholeGroups()
      val read = value.references.toSeq
      val columns = pick(CreateStruct(read :+ Literal.TrueLiteral))
      val evaluated = value.transformUp { case column: Attribute =>
        GetStructField(columns.head, read.indexWhere(_.exprId == column.exprId))
      }
      If(IsNull(columns.head), Literal(null, value.dataType), evaluated) +: columns.tail
    }

  private def moments(step: AggregateStep, value: Expression, order: Int, merged: Option[Seq[Expression]]) =
    step.accumulate("moments", Seq.fill(order + 1)(DoubleType), Seq(value), merged, "order" -> JInt(order))

  private def comoments(
      step: AggregateStep,
      x: Expression,
      y: Expression,
      columns: Int,
      merged: Option[Seq[Expression]]) = {
    val args = Seq(x, if (mayFail(step, y)) beside(x, y) else y)
    step.accumulate("comoments", Seq.fill(columns)(DoubleType), args, merged, "with_squares" -> JBool(columns == 6))
  }

  private def regression(step: AggregateStep, x: Expression, y: Expression): Seq[Expression] =
    comoments(step, x, y, 4, step.incoming.map(_.take(4))) ++ moments(
      step,
      beside(y, x),
      2,
      step.incoming.map(_.drop(4)))
}
