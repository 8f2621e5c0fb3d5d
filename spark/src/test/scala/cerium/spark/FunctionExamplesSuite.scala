package cerium.spark

import scala.util.Try

import org.apache.spark.sql.{DataFrame, Encoders}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias
import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, Expression, Generator, Literal}
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, LogicalPlan, OneRowRelation, Project, Repartition}
import org.apache.spark.sql.classic.Dataset
import org.apache.spark.sql.types.NullType

import cerium.spark.compare.Outcome

/** Every documented example of every built-in function. Scalar ones share queries, which is many times quicker. */
class FunctionExamplesSuite extends CeriumSuite {
  private val BatchSize = 30

  private def select(columns: Seq[Expression], table: LogicalPlan): DataFrame = {
    val named = columns.zipWithIndex.map { case (e, i) => Alias(e, s"c$i")() }
    val plan = spark.sessionState.executePlan(Project(named, table)).analyzed
    new Dataset(spark, plan, Encoders.row(plan.schema))
  }

  /** The example's call, unresolved, if it is a scalar one over constants. */
  private def scalarCall(example: FunctionExample): Option[Expression] =
    Try(spark.sessionState.sqlParser.parsePlan(example.query)).toOption
      .collect { case Project(Seq(UnresolvedAlias(call, _)), _: OneRowRelation) if example.settings.isEmpty => call }
      .filter(isScalarOver(_, OneRowRelation()))

  private def isScalarOver(call: Expression, table: LogicalPlan): Boolean =
    Try(select(Seq(call), table).queryExecution.analyzed).toOption.exists {
      case Project(Seq(column), input) => input.output == table.output && !column.exists(_.isInstanceOf[Generator])
      case _ => false
    }

  /** How Cerium differs, unless Spark also differs from itself, as it does about the current time. */
  private def differenceOf(query: DataFrame, expected: Run): Option[String] =
    difference(expected, runOnCerium(query, requireNative = false))
      .filter(_ => difference(expected, runOnSpark(query)).isEmpty)

  /** A batch that fails or differs is halved, so that one call hides no other. */
  private def differences(calls: Seq[Expression], table: LogicalPlan): Seq[String] = {
    val query = select(calls, table)
    val expected = runOnSpark(query)
    def agrees = expected.outcome.isInstanceOf[Outcome.Rows] &&
      difference(expected, runOnCerium(query, requireNative = false)).isEmpty
    if (calls.length == 1) differenceOf(query, expected).map(text => s"${calls.head.sql}: $text").toSeq
    else if (agrees) Nil
    else calls.grouped((calls.length + 1) / 2).flatMap(differences(_, table)).toSeq
  }

  private lazy val (others, scalars) =
    FunctionExample.all.partitionMap(example => scalarCall(example).map(example.function -> _).toRight(example))

  private def constantsOf(e: Expression): Seq[Literal] = e.collect {
    case constant: Literal if constant.dataType != NullType => constant
  }

  /** With all of its constants as columns or, since some must stay constant, the first. */
  private def overColumns(call: Expression, columns: Map[Literal, Attribute], table: LogicalPlan) =
    Iterator(constantsOf(call), constantsOf(call).take(1))
      .filter(_.nonEmpty)
      .map(moved => call.transformUp { case constant: Literal if moved.contains(constant) => columns(constant) })
      .find(isScalarOver(_, table))

  private def assertNone(differences: Seq[String]): Unit = if (differences.nonEmpty) fail(differences.mkString("\n\n"))

  test("scalar examples agree, with constant folding off") {
    assert(scalars.length > 700)
    withConf(FunctionExample.NoFolding) {
      assertNone(scalars.map(_._2).grouped(BatchSize).flatMap(differences(_, OneRowRelation())).toSeq)
    }
  }

  test("each function's first example agrees over columns") {
    assertNone(scalars.distinctBy(_._1).map(_._2).grouped(BatchSize).toSeq.flatMap { calls =>
      val constants = calls.flatMap(constantsOf).distinct
      val row = select(constants, OneRowRelation()).queryExecution.analyzed
      val input =
        Repartition(1, shuffle = true, LocalRelation(row.output, Seq(InternalRow(constants.map(_.value): _*))))
      differences(calls.flatMap(overColumns(_, constants.zip(input.output).toMap, input)), input)
    })
  }

  test("aggregates, windows, generators and examples with settings agree") {
    assertNone(others.distinctBy(example => example.query -> example.settings).flatMap { example =>
      withConf(example.settings.toSeq :+ FunctionExample.NoFolding: _*) {
        Try(spark.sql(example.query)).toOption
          .flatMap(query => differenceOf(query, runOnSpark(query)))
          .map(text => s"${example.query}: $text")
      }
    })
  }
}
