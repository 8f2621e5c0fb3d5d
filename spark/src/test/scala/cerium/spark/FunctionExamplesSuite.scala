package cerium.spark

import scala.util.Try

import org.apache.spark.sql.{DataFrame, Encoders}
import org.apache.spark.sql.catalyst.analysis.{FunctionRegistry, UnresolvedAlias}
import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, Cast, Expression, Literal}
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, OneRowRelation, Project}
import org.apache.spark.sql.cerium.Types
import org.apache.spark.sql.classic.Dataset
import org.apache.spark.sql.types.{NullType, StringType}

/** The examples of Spark's scalar functions, as `DESCRIBE FUNCTION EXTENDED` shows them, with their constants moved to
 *  Parquet columns.
 */
class FunctionExamplesSuite extends CeriumSuite {
  private val Example = """(?s)> (SELECT .*?);\n""".r

  /** Their examples fail on purpose, need a setting, or differ from run to run. */
  private val unrepeatable = Set(
    "raise_error",
    "regexp",
    "regexp_like",
    "rlike",
    "aes_encrypt",
    "current_time",
    "reflect",
    "java_method",
    "try_reflect")

  private def examplesOf(function: String): Seq[Expression] = {
    val text = FunctionRegistry.expressions(function)._1.getExamples
    Example
      .findAllMatchIn(text)
      .flatMap(found => Try(spark.sessionState.sqlParser.parsePlan(found.group(1))).toOption)
      .collect { case Project(Seq(UnresolvedAlias(call, _)), _: OneRowRelation) => call }
      .toSeq
  }

  private def constantsOf(e: Expression): Seq[Literal] = e.collect {
    case constant: Literal if constant.dataType != NullType && Types.translate(constant.dataType).isRight => constant
  }

  private def select(columns: Seq[Expression], table: LogicalPlan): DataFrame = {
    val named = columns.zipWithIndex.map { case (e, i) => Alias(e, s"c$i")() }
    val plan = spark.sessionState.executePlan(Project(named, table)).analyzed
    new Dataset(spark, plan, Encoders.row(plan.schema))
  }

  /** With all of its constants as columns or, since some must stay constant, the first. A nested result becomes text. */
  private def overColumns(example: Expression, columns: Map[Literal, Attribute], table: LogicalPlan) = {
    val constants = constantsOf(example)
    Iterator(constants, constants.take(1))
      .filter(_.nonEmpty)
      .map(moved => example.transformUp { case constant: Literal if moved.contains(constant) => columns(constant) })
      .flatMap(call => Try(select(Seq(call), table).queryExecution.analyzed).toOption)
      .collectFirst {
        case Project(Seq(Alias(call, _)), input) if input.output == table.output =>
          if (Types.translate(call.dataType).isRight) call else Cast(call, StringType)
      }
  }

  test("the first example of each function agrees with Spark, and no operator falls back") {
    val functions = (FunctionRegistry.expressions.keySet -- unrepeatable).toSeq.sorted
    val checked = functions.map(examplesOf).filter(_.nonEmpty).grouped(40).map { group =>
      val constants = group.flatten.flatMap(constantsOf).distinct
      val path = tempDir().resolve("constants").toString
      withoutCerium(select(constants, OneRowRelation()).write.parquet(path))
      val table = spark.read.parquet(path).queryExecution.analyzed
      val columns = constants.zip(table.output).toMap
      val calls = group.flatMap(_.iterator.flatMap(overColumns(_, columns, table)).take(1))
      val plan = assertSameWithFallback(select(calls, table))
      assert(operators(plan) == operators(plan, "Cerium"))
      calls.length
    }
    assert(checked.sum >= 300)
  }
}
