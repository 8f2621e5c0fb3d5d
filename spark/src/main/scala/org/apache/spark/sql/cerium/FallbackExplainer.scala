package org.apache.spark.sql.cerium

import org.apache.spark.sql.ExtendedExplainGenerator
import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, QueryStageExec}

/** Adds to EXPLAIN the operators that stay with Spark, and why, and the expressions that are bridged. */
final class FallbackExplainer extends ExtendedExplainGenerator {
  override def title: String = "Cerium"

  override def generateExtendedInfo(plan: SparkPlan): String =
    if (!plan.conf.getConf(Settings.Enabled)) s"${Settings.Enabled.key} is false.\n"
    else {
      val all = operators(plan)
      val fallbacks =
        all.flatMap(op =>
          op.getTagValue(ConvertToNative.FallbackTag).map(f => s"${op.nodeName.trim} runs on Spark: ${f.reason}"))
      val bridged =
        all.flatMap(op => Bridge.partsOf(op).map(part => s"${op.nodeName} bridges ${Expressions.describe(part)}"))
      (fallbacks.padTo(1, "No operator falls back to Spark.") ++ bridged).distinct.mkString("", "\n", "\n")
    }

  /** AQE converts each stage as it starts. Spark also explains a query as it runs, for the UI, which can wait for that. */
  private def needsRehearsal(adaptive: AdaptiveSparkPlanExec): Boolean = {
    val running = Option(adaptive.context.session.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY))
    (adaptive.executedPlan eq adaptive.initialPlan) &&
    !running.exists(id => SQLExecution.getQueryExecution(id.toLong) eq adaptive.context.qe)
  }

  private def operators(plan: SparkPlan): Seq[SparkPlan] = plan match {
    case adaptive: AdaptiveSparkPlanExec if needsRehearsal(adaptive) =>
      operators(adaptive.context.session.withActive(ConvertToNative.convertStage(adaptive.initialPlan)))
    case adaptive: AdaptiveSparkPlanExec => operators(adaptive.executedPlan)
    case _ =>
      val staged = Some(plan).collect { case stage: QueryStageExec => stage.plan }
      plan +: (plan.children ++ staged ++ plan.subqueries).flatMap(operators)
  }
}
