package org.apache.spark.sql.cerium

import org.apache.spark.SparkContext
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/** `ce_metrics`: what one node did in one task. */
final case class NodeTotals(
    nodeId: Int,
    rows: Long,
    timeNanos: Long,
    bytes: Long,
    peakBytes: Long,
    spilledBytes: Long,
    dataBytes: Long)

object NodeTotals {
  def parse(longs: Array[Long]): Seq[NodeTotals] =
    longs.grouped(7).map(n => NodeTotals(n(0).toInt, n(1), n(2), n(3), n(4), n(5), n(6))).toSeq
}

/** The SQL metrics that the engine's totals feed. Every task ships each of them, so an operator has only those that
 *  mean something for it.
 */
object NodeMetrics {
  val Rows = "numOutputRows"
  val Time = "nativeTime"
  val BytesRead = "bytesRead"
  val PeakMemory = "peakMemory"
  val SpillSize = "spillSize"
  val DataSize = "dataSize"

  /** Counted by the bridge itself. */
  val BridgedRows = "bridgedRows"

  /** Those that add up over all of an operator's nodes, where its rows are those of the topmost alone. */
  val Costs: Seq[String] = Seq(Time, BytesRead, PeakMemory, SpillSize)

  def create(context: SparkContext, names: String*): Map[String, SQLMetric] = names.map { name =>
    name -> (name match {
      case Rows => SQLMetrics.createMetric(context, "number of output rows")
      case Time => SQLMetrics.createNanoTimingMetric(context, "time in the engine")
      case BytesRead => SQLMetrics.createSizeMetric(context, "bytes read")
      case PeakMemory => SQLMetrics.createSizeMetric(context, "peak memory")
      case SpillSize => SQLMetrics.createSizeMetric(context, "spill size")
      case BridgedRows => SQLMetrics.createMetric(context, "values computed by Spark's code")
      case DataSize => SQLMetrics.createSizeMetric(context, "data size")
    })
  }.toMap

  def value(name: String, totals: NodeTotals): Long = name match {
    case Rows => totals.rows
    case Time => totals.timeNanos
    case BytesRead => totals.bytes
    case PeakMemory => totals.peakBytes
    case SpillSize => totals.spilledBytes
    case DataSize => totals.dataBytes
  }
}
