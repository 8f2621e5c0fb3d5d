package org.apache.spark.sql.cerium

import org.json4s.{JBool, JField, JString}

import org.apache.spark.sql.catalyst.expressions.{Attribute, Cast, EvalMode, Expression, If, IsNull, Literal, Or}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.types._

/** Composes a function's `aggBufferAttributes` from accumulators, exactly as Spark fills them, so that either step of
 *  an aggregation may run on either side.
 *
 *  @param incoming
 *   the buffer to merge, in modes PartialMerge and Final
 */
final private[cerium] class AggregateBuffers(
    accumulators: Accumulators,
    call: AggregateExpression,
    incoming: Option[Seq[Attribute]],
    decimals: DecimalTotals) {

  def compose: Either[Fallback, Seq[Expression]] = call.aggregateFunction match {
    case Count(children) => Right(count(countedValue(children), incoming))
    case sum: Sum if Types.isBasic(sum.dataType) => Right(sumBuffer(sum))
    case average: Average if Types.isBasic(average.dataType) => averageBuffer(average)
    case moments: CentralMomentAgg if moments.aggBufferAttributes.length == 3 =>
      Right(accumulate("moments", Seq.fill(3)(DoubleType), moments.children.head, incoming))
    case Min(child) if isFlatAndOrdered(child) => Right(accumulate("min", Seq(child.dataType), child, incoming))
    case Max(child) if isFlatAndOrdered(child) => Right(accumulate("max", Seq(child.dataType), child, incoming))
    case First(child, ignoreNulls) =>
      Fallback
        .when(
          incoming.isEmpty && Expressions.canFail(child),
          "first() evaluates an argument that can fail only until it has a value")
        .map(_ => pick("first", child, ignoreNulls))
    case Last(child, ignoreNulls) => Right(pick("last", child, ignoreNulls))
    case other => Left(Fallback(s"aggregate function ${other.prettyName} is not supported"))
  }

  private def accumulate(
      function: String,
      columnTypes: Seq[DataType],
      value: Expression,
      merged: Option[Seq[Expression]],
      options: JField*): Seq[Attribute] = {
    val filter = call.filter.filter(_ => incoming.isEmpty)
    val args = merged.getOrElse(Seq(value))
    accumulators.add(
      Accumulator(function, columnTypes, args, merged.isDefined, filter, options.toList),
      call.aggregateFunction)
  }

  private def count(value: Expression, merged: Option[Seq[Expression]]): Seq[Attribute] =
    accumulate("count", Seq(LongType), value, merged)

  /** Null where a row is not counted. Like Spark, it never evaluates a child that cannot be null. */
  private def countedValue(children: Seq[Expression]): Expression = children.filter(_.nullable) match {
    case Seq() => Literal.TrueLiteral
    case Seq(only) => only
    case several => If(several.map(IsNull).reduce[Expression](Or), Literal(null, BooleanType), Literal.TrueLiteral)
  }

  /** The total, which is null after an overflow, and whether there was no input. */
  private def total(
      value: Expression,
      dataType: DataType,
      overflow: String,
      merged: Option[Seq[Expression]]): Seq[Attribute] = {
    val summed = if (dataType == DoubleType && value.dataType != DoubleType) Cast(value, DoubleType) else value
    val unbounded = isDecimal(dataType) && decimals != DecimalTotals.Bounded
    val options = Seq("overflow" -> JString(overflow), "unbounded" -> JBool(unbounded))
    accumulate("sum", Seq(dataType, BooleanType), summed, merged, options: _*)
  }

  private def sumBuffer(sum: Sum): Seq[Expression] = {
    val overflow = (sum.dataType, sum.evalContext.evalMode) match {
      case (_: DecimalType, EvalMode.ANSI) if decimals == DecimalTotals.Evaluated => "fail"
      case (_: DecimalType, _) | (LongType, EvalMode.TRY) => "null"
      case (LongType, EvalMode.ANSI) => "fail"
      case _ => "wrap"
    }
    if (sum.aggBufferAttributes.length == 2) {
      total(sum.child, sum.dataType, overflow, incoming)
    } else { // Here null means that there was no input.
      val columns = total(incoming.fold(sum.child)(_.head), sum.dataType, overflow, None)
      Seq(If(columns(1), Literal(null, sum.dataType), columns.head))
    }
  }

  private def averageBuffer(average: Average): Either[Fallback, Seq[Expression]] = {
    val overflow = if (isDecimal(average.sumDataType)) "null" else "wrap"
    val capped = average.child.dataType match {
      case decimal: DecimalType => decimal.precision + 10 > DecimalType.MAX_PRECISION
      case _ => false
    }
    Fallback
      .when(capped && decimals == DecimalTotals.Evaluated, "this average may divide a sum of more than 38 digits")
      .map { _ =>
        Seq(
          total(
            average.child,
            average.sumDataType,
            overflow,
            incoming.map(in => Seq(in.head, Literal.FalseLiteral))).head,
          count(countedValue(Seq(average.child)), incoming.map(_.tail)).head
        )
      }
  }

  private def pick(function: String, child: Expression, ignoreNulls: Boolean): Seq[Attribute] =
    accumulate(function, Seq(child.dataType, BooleanType), child, incoming, "ignore_nulls" -> JBool(ignoreNulls))

  private def isFlatAndOrdered(e: Expression): Boolean = Types.isOrdered(e.dataType) && !Types.isNested(e.dataType)

  private def isDecimal(dataType: DataType): Boolean = dataType.isInstanceOf[DecimalType]
}

private[cerium] object AggregateBuffers {

  /** The function's result, from its buffer. */
  def evaluate(call: AggregateExpression, buffer: Seq[Expression]): Expression = {
    val function = call.aggregateFunction.asInstanceOf[DeclarativeAggregate]
    val values = function.aggBufferAttributes.map(_.exprId).zip(buffer).toMap
    function.evaluateExpression.transformUp { case attribute: Attribute => values(attribute.exprId) }
  }
}
