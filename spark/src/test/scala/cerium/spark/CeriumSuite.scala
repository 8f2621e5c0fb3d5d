package cerium.spark

import org.apache.spark.SparkConf
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.cerium.FallbackExplainer
import org.apache.spark.sql.execution.{EmptyRelationExec, QueryExecution, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanHelper, LogicalQueryStage}

import cerium.spark.compare.{Comparer, Outcome}

/** A suite whose session has the plugin, with assertions that use Spark as the oracle. */
trait CeriumSuite extends SparkSuite {
  override protected def sparkConf: SparkConf = super.sparkConf.set("spark.plugins", "cerium.spark.CeriumPlugin")

  /** One run of a query, planned afresh under the settings of the moment. */
  final protected class Run(query: => DataFrame) {
    lazy val execution: QueryExecution = spark.sessionState.executePlan(query.queryExecution.analyzed)
    val outcome: Outcome = Outcome.of(execution)

    /** The plan that ran, with its metrics. */
    def plan: SparkPlan = execution.executedPlan
  }

  protected def withoutCerium[T](body: => T): T = withConf("spark.cerium.enabled" -> "false")(body)

  protected def runOnSpark(query: => DataFrame): Run = withoutCerium(new Run(query))

  protected def runOnCerium(query: => DataFrame, requireNative: Boolean = true): Run =
    withConf("spark.cerium.enabled" -> "true", "spark.cerium.requireNative" -> requireNative.toString)(new Run(query))

  /** A run in which the seed picks operators and exchanges that stay with Spark. */
  protected def runMixed(query: => DataFrame, seed: Int): Run =
    withConf("spark.cerium.test.withholdingSeed" -> seed.toString)(runOnCerium(query, requireNative = false))

  /** Has the engine pretend to lack the operators and expressions of these classes. */
  protected def withholding[T](classes: String*)(body: => T): T =
    withConf("spark.cerium.test.withheld" -> classes.mkString(","))(body)

  /** Asserts that a query succeeds, natively and with Spark's answer, and returns Cerium's final plan. */
  protected def assertSameAsSpark(query: => DataFrame): SparkPlan = {
    val plan = assertSameRows(query, requireNative = true)
    assertNative(plan)
    plan
  }

  protected def assertSameAsSpark(sql: String): SparkPlan = assertSameAsSpark(spark.sql(sql))

  /** Like `assertSameAsSpark`, for a query of which Spark may run some or all. */
  protected def assertSameWithFallback(query: => DataFrame): SparkPlan = assertSameRows(query, requireNative = false)

  /** Asserts that a query fails with `condition`, or a sub-condition, on both engines, and returns Cerium's error. */
  protected def assertSameError(query: => DataFrame, condition: String, requireNative: Boolean = true): Throwable = {
    val expected = runOnSpark(query)
    assertFails(expected.outcome, condition)
    val actual = runOnCerium(query, requireNative)
    assertAgree(expected, actual)
    assertFails(actual.outcome, condition)
  }

  protected def difference(expected: Run, actual: Run): Option[String] =
    withoutCerium(Comparer.difference(expected.execution, expected.outcome, actual.outcome))

  protected def assertAgree(expected: Run, actual: Run): Unit =
    difference(expected, actual).foreach { difference =>
      actual.outcome match {
        case Outcome.Failure(_, error) => fail(difference, error)
        case _ => fail(s"$difference\n${actual.plan}")
      }
    }

  protected def assertSucceeds(outcome: Outcome): Unit = outcome match {
    case Outcome.Failure(condition, error) => fail(s"Spark itself fails with $condition: ${error.getMessage}", error)
    case _ =>
  }

  protected def assertFails(outcome: Outcome, condition: String): Throwable = outcome match {
    case Outcome.Failure(raised, error) if raised == condition || raised.startsWith(s"$condition.") => error
    case Outcome.Failure(raised, error) => fail(s"Expected $condition, but got $raised: ${error.getMessage}", error)
    case _ => fail(s"Expected $condition, but the statement succeeded")
  }

  protected def assertNative(plan: SparkPlan): Unit =
    if (operators(plan, "Cerium").isEmpty) fail(s"No operator ran natively:\n$plan")

  /** The operators of a final plan, through its stages and subqueries, whose class names start with `prefix`. */
  protected def operators(plan: SparkPlan, prefix: String = ""): Seq[SparkPlan] =
    CeriumSuite.allOperators(plan).filter(_.getClass.getSimpleName.startsWith(prefix))

  /** Why operators of a plan run on Spark, or would if the query got that far. */
  protected def fallbacks(plan: SparkPlan): Seq[String] = {
    val lines = new FallbackExplainer().generateExtendedInfo(plan).linesIterator
    lines.filter(_.contains(" runs on Spark: ")).toSeq
  }

  /** The sum of a SQL metric over the operators whose class names start with `prefix`. One at least must have it. */
  protected def metric(plan: SparkPlan, prefix: String, name: String): Long = {
    val metrics = operators(plan, prefix).flatMap(_.metrics.get(name))
    if (metrics.isEmpty) fail(s"No $prefix operator has the metric $name:\n$plan")
    metrics.map(_.value).sum
  }

  private def assertSameRows(query: => DataFrame, requireNative: Boolean): SparkPlan = {
    val expected = runOnSpark(query)
    assertSucceeds(expected.outcome)
    val actual = runOnCerium(query, requireNative)
    assertAgree(expected, actual)
    actual.plan
  }
}

private object CeriumSuite extends AdaptiveSparkPlanHelper {
  def allOperators(plan: SparkPlan): Seq[SparkPlan] = collectWithSubqueries(plan) {
    // AQE replaces whatever it finds to be empty, and the stages that showed so survive only inside the replacement.
    case empty: EmptyRelationExec =>
      empty +: empty.logical.collect { case stage: LogicalQueryStage => allOperators(stage.physicalPlan) }.flatten
    case operator => Seq(operator)
  }.flatten
}
