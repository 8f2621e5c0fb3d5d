package org.apache.spark.sql.cerium

import org.apache.spark.{Dependency, MapOutputTrackerMaster, OneToOneDependency, Partition, SparkEnv, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution._
import org.apache.spark.sql.internal.SQLConf

/** A native shuffle as Spark's operators read it. A native operator recognises this class, and takes `blocks` instead;
 *  the pipeline that would turn them into rows is then never built.
 */
final class ShuffleRowsRDD(@transient val exchange: SparkPlan, @transient val blocks: Int => RDD[NativeInput])
    extends RDD[InternalRow](exchange.session.sparkContext, Nil) {
  @transient private lazy val rows = PipelineBuilder.rowsOf(exchange)(_.shuffle(exchange, blocks))

  override protected def getDependencies: Seq[Dependency[_]] = Seq(new OneToOneDependency(rows))
  override protected def getPartitions: Array[Partition] = firstParent[InternalRow].partitions

  override def compute(split: Partition, context: TaskContext): Iterator[InternalRow] =
    firstParent[InternalRow].iterator(split, context)
}

/** What one task reads of a shuffle: some partitions, from some map tasks or by default from all. */
final case class ShuffleSlice(index: Int, maps: Option[Range], partitions: Range) extends Partition {
  def firstMap: Int = maps.fold(0)(_.start)
  def endMap: Int = maps.fold(Int.MaxValue)(_.end)
}

/** The inputs of the `blocks` node that reads a shuffle. */
final class ShuffleBlocksRDD(
    private var shuffle: NativeShuffle,
    @transient private val specs: Array[ShufflePartitionSpec],
    nodeId: Int)
    extends RDD[NativeInput](shuffle.dependency.rdd.context, Nil) {
  context.setLocalProperty(
    SortShuffleManager.FETCH_SHUFFLE_BLOCKS_IN_BATCH_ENABLED_KEY,
    SQLConf.get.fetchShuffleBlocksInBatch.toString)

  override protected def getDependencies: Seq[Dependency[_]] = Seq(shuffle.dependency)

  override protected def getPartitions: Array[Partition] = specs.zipWithIndex.map {
    case (CoalescedPartitionSpec(start, end, _), index) => ShuffleSlice(index, None, start until end)
    case (PartialReducerPartitionSpec(partition, start, end, _), index) =>
      ShuffleSlice(index, Some(start until end), partition until partition + 1)
    case (PartialMapperPartitionSpec(map, start, end), index) =>
      ShuffleSlice(index, Some(map until map + 1), start until end)
    case (CoalescedMapperPartitionSpec(start, end, count), index) =>
      ShuffleSlice(index, Some(start until end), 0 until count)
  }

  override protected def getPreferredLocations(split: Partition): Seq[String] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    val slice = split.asInstanceOf[ShuffleSlice]
    if (slice.maps.isDefined) tracker.getMapLocation(shuffle.dependency, slice.firstMap, slice.endMap)
    else slice.partitions.flatMap(tracker.getPreferredLocationsForShuffle(shuffle.dependency, _))
  }

  override def compute(split: Partition, context: TaskContext): Iterator[NativeInput] = {
    val slice = split.asInstanceOf[ShuffleSlice]
    Iterator(
      if (shuffle.direct) new DirectShuffleInput(nodeId, shuffle, slice, context)
      else new ManagedShuffleInput(nodeId, shuffle, slice, context))
  }

  /** After a checkpoint, lets the shuffle's files be collected. */
  override protected def clearDependencies(): Unit = {
    super.clearDependencies()
    shuffle = null
  }
}
