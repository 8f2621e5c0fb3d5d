package org.apache.spark.sql.cerium

import java.lang.{Double => JavaDouble, Float => JavaFloat}
import java.math.{BigDecimal => JavaBigDecimal, BigInteger}

import scala.util.Try

import org.apache.spark.{SparkArithmeticException, SparkException}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, SupportQueryContext}
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.types._

/** Turns a failure of an expression or an aggregate in the engine into the exception that Spark would have thrown. */
object SparkErrors {

  /** `expression` is the one whose id the failure carries. */
  def exception(condition: String, parameters: Map[String, String], expression: Option[Expression]): Throwable =
    expression match {
      case Some(e) if parameters.contains("operand1") =>
        replay(e, parameters).getOrElse(
          SparkException.internalError(s"Cerium raised $condition for $e over $parameters, but Spark does not"))
      case Some(percentile: Percentile) if parameters.contains("negativeValue") =>
        QueryExecutionErrors.negativeValueUnexpectedError(
          percentile.frequencyExpression,
          parameters("negativeValue").toLong)
      case _ =>
        // Of the aggregates, only those of decimals say where in the query they are.
        val context = expression.collect {
          case e: SupportQueryContext if e.dataType.isInstanceOf[DecimalType] => e.getContextOrNull()
        }.orNull
        val summary = QueryExecutionErrors.getSummary(context)
        new SparkArithmeticException(condition, parameters, QueryExecutionErrors.getQueryContext(context), summary)
    }

  /** A function reports only the operands of the row that failed. Spark's own code then fails over them. */
  private def replay(e: Expression, parameters: Map[String, String]): Option[Throwable] = {
    val references = e.children.zipWithIndex.map { case (child, i) => BoundReference(i, child.dataType, true) }
    val operands = references.map { reference =>
      parameters.get(s"operand${reference.ordinal + 1}").filter(_ != "null").map(operand(_, reference.dataType)).orNull
    }
    Try(e.withNewChildren(references).eval(InternalRow.fromSeq(operands))).failed.toOption
  }

  private def operand(text: String, dataType: DataType): Any = dataType match {
    case BooleanType => text != "0"
    case ByteType => text.toByte
    case ShortType => text.toShort
    case IntegerType | DateType | _: YearMonthIntervalType => text.toInt
    case FloatType => JavaFloat.intBitsToFloat(text.toInt)
    case DoubleType => JavaDouble.longBitsToDouble(text.toLong)
    case declared: DecimalType => decimal(new BigInteger(text), declared)
    case _ => text.toLong
  }

  /** A sum may have outgrown its type. Otherwise the value has the type's precision, which messages quote. */
  private def decimal(unscaled: BigInteger, declared: DecimalType): Decimal = {
    val value = new JavaBigDecimal(unscaled, declared.scale)
    Decimal(value, declared.precision.max(value.precision), declared.scale)
  }
}
