package org.apache.spark.sql.cerium

import org.apache.spark.sql.ExtendedExplainGenerator
import org.apache.spark.sql.execution.SparkPlan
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

  private def fallbacks(plan: SparkPlan): Seq[String] = plan match {
    // AQE converts each stage as it starts, so before the first has started, this is a rehearsal.
    case adaptive: AdaptiveSparkPlanExec if adaptive.executedPlan eq adaptive.initialPlan =>
      fallbacks(adaptive.context.session.withActive(ConvertToNative.convertStage(adaptive.initialPlan)))
    case adaptive: AdaptiveSparkPlanExec => fallbacks(adaptive.executedPlan)
    case _ =>
      val own = plan.getTagValue(ConvertToNative.FallbackTag).map(f => s"${plan.nodeName.trim} runs on Spark: ${f.reason}")
      val staged = Some(plan).collect { case stage: QueryStageExec => stage.plan }
      own.toSeq ++ (plan.children ++ staged ++ plan.subqueries).flatMap(fallbacks)
  }
}
