package org.apache.spark.sql.cerium

import scala.annotation.unused

import org.json4s.JValue

import org.apache.spark.rdd.{RDD, ZippedPartitionsRDD2}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.cerium.NodeMetrics.{BridgedRows, BytesRead, PeakMemory, Rows, SpillSize, Time}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric

/** An operator that the engine runs. Implementations are plain case classes over Catalyst expressions, so that Spark
 *  can compare them for reuse and find their subqueries.
 *
 *  To Spark they look row-based. Only the topmost of a group is ever executed, and it runs them all as one pipeline.
 */
trait CeriumExec extends SparkPlan {

  /** The operator's nodes. This is also the support check: the conversion rule calls it with [[PlanContext.Check]]. */
  def translate(context: PlanContext): Either[Fallback, JValue]

  /** Pairs up the children's partitions into tasks. `nodeId` is that of the operator's topmost node. */
  def combineInputs(@unused nodeId: Int, inputs: Seq[RDD[NativeInput]]): RDD[NativeInput] =
    inputs.reduce(new ZippedPartitionsRDD2[NativeInput, NativeInput, NativeInput](sparkContext, _ ++ _, _, _))

  /** Metrics beside those that the engine reports for every node. */
  protected def ownMetrics: Map[String, SQLMetric] = Map.empty

  /** Whether the operator has memory and spills to report. */
  protected def holdsRows: Boolean = children.nonEmpty

  @transient override lazy val metrics: Map[String, SQLMetric] = {
    val memory = if (holdsRows) Seq(PeakMemory, SpillSize) else Nil
    val names = Seq(Rows, Time, BridgedRows) ++ memory ++ Option.when(children.isEmpty)(BytesRead)
    NodeMetrics.create(sparkContext, names: _*) ++ ownMetrics
  }

  /** Spark does this only for the operator that it executes. */
  private[cerium] def awaitSubqueries(): Unit = {
    prepare()
    waitForSubqueries()
  }

  override protected def doExecute(): RDD[InternalRow] = PipelineBuilder.rowsOf(this)(_.input(this))
}
