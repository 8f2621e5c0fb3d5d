package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.types.{DecimalType, NumericType}

/** Spark makes an approximate percentile of decimals from a double, and gives it its type's scale only as it writes the
 *  row. Until then 5.50 is 5.5, which a cast to a string or a hash in the same operator would show.
 */
private object LooseDecimals {
  private val DigitsOfDouble = 15

  def showIn(op: BaseAggregateExec): Boolean = {
    val loose = AttributeSet(op.aggregateExpressions.zip(op.aggregateAttributes).collect {
      case (call, result) if call.aggregateFunction.isInstanceOf[ApproximatePercentile] && hasDecimal(result) => result
    })
    def isLoose(e: Expression): Boolean = e match {
      case column: Attribute => loose.contains(column)
      case item: GetArrayItem => isLoose(item.child)
      case _ => false
    }
    op.resultExpressions.exists(_.exists(e => e.children.filter(isLoose).exists(!hidesScale(e, _))))
  }

  private def hasDecimal(e: Expression): Boolean = e.dataType.existsRecursively(_.isInstanceOf[DecimalType])

  private def hidesScale(parent: Expression, value: Expression): Boolean = (parent, value.dataType) match {
    case (_: Alias | _: GetArrayItem | _: IsNull | _: IsNotNull, _) => true
    case (
          _: BinaryArithmetic | _: BinaryComparison | _: RoundBase | Cast(_, _: NumericType, _, _),
          decimal: DecimalType) =>
      decimal.precision <= DigitsOfDouble
    case _ => false
  }
}
