package org.apache.spark.sql.cerium

import scala.collection.mutable.ArrayBuffer

import org.json4s.{JArray, JInt, JValue}

import org.apache.spark.RangePartitioner
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{AttributeReference, BoundReference, Expression, RowOrdering}
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS
import org.apache.spark.sql.internal.SQLConf

/** The keys that divide a range shuffle's partitions. The engine samples, and Spark's own code chooses. */
object RangeBounds {

  /** Both as in Spark: the driver sorts the sample, and tasks may differ in size. */
  private val MostSamples = 1e6
  private val Oversampling = 3

  def choose(exchange: CeriumShuffleExchangeExec, range: RangePartitioning): Array[InternalRow] =
    if (range.numPartitions == 1 || fitsOneTask(exchange)) Array.empty
    else {
      val candidates = sample(exchange, range)
      val byPosition = range.ordering.zipWithIndex.map { case (key, position) =>
        key.copy(
          child = BoundReference(position, Nodes.comparable(key.child).dataType, nullable = true),
          sameOrderExpressions = Nil)
      }
      implicit val ordering: Ordering[InternalRow] = RowOrdering.create(byPosition, Nil)
      if (candidates.isEmpty) Array.empty
      else RangePartitioner.determineBounds(candidates, range.numPartitions.min(candidates.length))
    }

  def node(bounds: Array[InternalRow], range: RangePartitioning, builder: PipelineBuilder): Either[Fallback, JValue] = {
    val types = keysOf(range).map(_.dataType).toArray
    Fallback.traverse(types.toSeq)(Types.translate).map { schema =>
      builder.shared("rows", JArray(schema))(new RowInput(_, bounds.iterator, types))
    }
  }

  private def keysOf(range: RangePartitioning): Seq[Expression] = range.ordering.map(key => Nodes.comparable(key.child))

  /** Sampling computes the whole stage an extra time. That is not worth it for a sort that AQE, having measured the
   *  stage's inputs, would be content to leave to one task.
   */
  private def fitsOneTask(exchange: CeriumShuffleExchangeExec): Boolean =
    exchange.shuffleOrigin == ENSURE_REQUIREMENTS && exchange.conf.coalesceShufflePartitionsEnabled &&
      exchange.collectLeaves().forall(_.isInstanceOf[QueryStageExec]) &&
      Estimate.bytes(exchange.child) <= exchange.conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES)

  /** Keys from every task, each with the number of rows that it stands for. */
  private def sample(
      exchange: CeriumShuffleExchangeExec,
      range: RangePartitioning): ArrayBuffer[(InternalRow, Float)] = {
    val builder = new PipelineBuilder(exchange)
    val keys = PipelineBuilder.checked(
      builder.input(exchange.child).flatMap(Nodes.project(_, keysOf(range), exchange.output, builder)))
    val wanted = (exchange.conf.rangeExchangeSampleSizePerPartition.toDouble * range.numPartitions).min(MostSamples)
    val perTask = (Oversampling * wanted / builder.taskCount.max(1)).ceil.toInt
    val reservoir = builder.node("reservoir", "input" -> keys, "count" -> JInt(perTask), "seed" -> JInt(0))
    val columns = keysOf(range).map(key => AttributeReference("key", key.dataType)())
    val (keysId, width) = (PipelineBuilder.idOf(keys), columns.length)
    val weighted = builder.finish(Right(reservoir), columns, "rows", Seq(NodeMetrics.Time)).collect { task =>
      val sampled = new RowIterator(task, width).map(_.copy()).toArray
      val weight = task.totals.filter(_.nodeId == keysId).map(_.rows).sum.toFloat / sampled.length
      sampled -> weight
    }
    weighted.iterator.flatMap { case (sampled, weight) => sampled.map(_ -> weight) }.to(ArrayBuffer)
  }
}
