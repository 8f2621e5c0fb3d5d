package org.apache.spark.sql.cerium

import org.apache.spark.sql.ExtendedExplainGenerator
import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, QueryStageExec}

/** Adds to EXPLAIN the operators that stay with Spark, and why. */
final class FallbackExplainer extends ExtendedExplainGenerator {
  override def title: String = "Cerium"

  override def generateExtendedInfo(plan: SparkPlan): String =
    if (!plan.conf.getConf(Settings.Enabled)) s"${Settings.Enabled.key} is false.\n"
    else
      fallbacks(plan).distinct match {
        case Seq() => "No operator falls back to Spark.\n"
        case lines => lines.mkString("", "\n", "\n")
      }

  /** AQE converts each stage as it starts. Spark also explains a query as it runs, for the UI, which can wait for that. */
  private def needsRehearsal(adaptive: AdaptiveSparkPlanExec): Boolean = {
    val running = Option(adaptive.context.session.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY))
    (adaptive.executedPlan eq adaptive.initialPlan) &&
    !running.exists(id => SQLExecution.getQueryExecution(id.toLong) eq adaptive.context.qe)
  }

  private def fallbacks(plan: SparkPlan): Seq[String] = plan match {
    case adaptive: AdaptiveSparkPlanExec if needsRehearsal(adaptive) =>
      fallbacks(adaptive.context.session.withActive(ConvertToNative.convertStage(adaptive.initialPlan)))
    case adaptive: AdaptiveSparkPlanExec => fallbacks(adaptive.executedPlan)
    case _ =>
      val own =
        plan.getTagValue(ConvertToNative.FallbackTag).map(f => s"${plan.nodeName.trim} runs on Spark: ${f.reason}")
      val staged = Some(plan).collect { case stage: QueryStageExec => stage.plan }
      own.toSeq ++ (plan.children ++ staged ++ plan.subqueries).flatMap(fallbacks)
  }
}
