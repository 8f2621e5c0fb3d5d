package org.apache.spark.sql.cerium

import org.json4s.JValue

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/** An operator that the engine runs. Implementations are plain case classes over Catalyst expressions, so that Spark
  * can compare them for reuse and find their subqueries.
  *
  * To Spark they look row-based. Only the topmost of a group is ever executed, and it runs them all as one pipeline.
  */
trait CeriumExec extends SparkPlan {

  /** The operator's nodes. This is also the support check: the conversion rule calls it with [[PlanContext.Check]]. */
  def translate(context: PlanContext): Either[Fallback, JValue]

  /** Metrics beside those that the engine reports for every node. */
  protected def ownMetrics: Map[String, SQLMetric] = Map.empty

  @transient override lazy val metrics: Map[String, SQLMetric] =
    Map("numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows")) ++ ownMetrics

  override protected def doExecute(): RDD[InternalRow] = throw new UnsupportedOperationException(nodeName)
}
