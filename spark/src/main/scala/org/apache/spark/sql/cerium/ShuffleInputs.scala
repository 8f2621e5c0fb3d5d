package org.apache.spark.sql.cerium

import java.io.{FileInputStream, IOException, InputStream}
import java.nio.ByteBuffer
import java.nio.channels.{Channels, ReadableByteChannel}

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.network.buffer.FileSegmentManagedBuffer
import org.apache.spark.shuffle.FetchFailedException
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter
import org.apache.spark.storage._

/** One task's part of a shuffle. */
trait ShuffleInput extends NativeInput {
  protected val shuffle: NativeShuffle
  protected val slice: ShuffleSlice
  protected val context: TaskContext

  protected val reporter =
    new SQLShuffleReadMetricsReporter(context.taskMetrics().createTempShuffleReadMetrics(), shuffle.readMetrics)

  /** The records that Spark's reader has counted already. */
  protected var recordsCounted = 0L

  override def origin: Option[Origin] = Some(Origin(shuffle.pipelineId, slice.maps, Some(slice.partitions)))

  override def report(totals: NodeTotals): Unit = {
    reporter.incRecordsRead(totals.rows - recordsCounted)
    context.taskMetrics().mergeShuffleReadMetrics()
  }
}

/** Reads the chunks that [[ShuffleWriter]] gave to the shuffle manager. */
final class ManagedShuffleInput(
    nodeId: Int,
    protected val shuffle: NativeShuffle,
    protected val slice: ShuffleSlice,
    protected val context: TaskContext)
    extends ChunkedInput(nodeId)
    with ShuffleInput {
  override protected def pieces(): Iterator[ByteBuffer] = {
    import slice.{endMap, firstMap, partitions}
    val handle = shuffle.dependency.shuffleHandle
    SparkEnv.get.shuffleManager
      .getReader[Int, InternalRow](handle, firstMap, endMap, partitions.start, partitions.end, context, reporter)
      .read()
      .map { record =>
        recordsCounted += 1
        ByteBuffer.wrap(record._2.getBinary(0))
      }
  }
}

/** Reads the files that [[ShuffleWriter]] wrote directly: this executor's straight into the engine's buffer, and others
 *  through Spark's fetcher. Any failure is a fetch failure, so that Spark runs the map task again.
 */
final class DirectShuffleInput(
    nodeId: Int,
    protected val shuffle: NativeShuffle,
    protected val slice: ShuffleSlice,
    protected val context: TaskContext)
    extends NativeInput(nodeId)
    with ShuffleInput {
  import DirectShuffleInput.{Blocks, MapOutput}

  private val env = SparkEnv.get
  private val shuffleId = shuffle.dependency.shuffleId
  private lazy val segments: Iterator[Segment] = {
    import slice.{endMap, firstMap, partitions}
    val all =
      env.mapOutputTracker.getMapSizesByExecutorId(shuffleId, firstMap, endMap, partitions.start, partitions.end)
    val (local, remote) = all.toSeq.partition(_._1.executorId == env.blockManager.blockManagerId.executorId)
    val fetched = if (remote.isEmpty) Iterator.empty else fetch(remote) // Starts while the local ones are read.
    outputs(local).iterator.map(localSegment) ++ fetched
  }

  /** A read never spans two segments, so this is also the one to blame for bytes that make no sense. */
  private var current = Option.empty[Segment]

  /** Consecutive partitions of one map task. A remote one's `size` is not known, and its stream just ends. */
  final private class Segment(val source: MapOutput, val channel: ReadableByteChannel, size: Option[Long]) {
    private var bytesLeft = size.getOrElse(Long.MaxValue)

    def read(buffer: ByteBuffer): Boolean = bytesLeft > 0 && fetching(source) {
      val window = buffer.slice().limit(bytesLeft.min(buffer.remaining.toLong).toInt)
      val count = channel.read(window)
      if (count < 0 && size.isDefined) throw new IOException("The shuffle file ends early")
      bytesLeft = if (count < 0) 0 else bytesLeft - count
      buffer.position(buffer.position() + window.position())
      count > 0
    }
  }

  override def read(buffer: ByteBuffer): Unit =
    while (!current.exists(_.read(buffer)) && segments.hasNext) {
      close()
      current = Some(segments.next())
    }

  override def exceptionFor(error: NativeError): Option[Throwable] =
    current.filter(_ => error.condition == "CERIUM_CORRUPT").map { segment =>
      fetchFailure(segment.source, new IOException(s"A shuffle block is damaged: ${error.parameters("message")}"))
    }

  override def close(): Unit = current.foreach(_.channel.close())

  private def outputs(blocks: Blocks): Seq[MapOutput] = for {
    (address, listed) <- blocks
    (block, _, mapIndex) <- listed.distinctBy(_._3)
  } yield MapOutput(address, block.asInstanceOf[ShuffleBlockId].mapId, mapIndex)

  private def localSegment(source: MapOutput): Segment = fetching(source) {
    val id = ShuffleBlockBatchId(shuffleId, source.mapId, slice.partitions.start, slice.partitions.end)
    val data = env.shuffleManager.shuffleBlockResolver.getBlockData(id).asInstanceOf[FileSegmentManagedBuffer]
    reporter.incLocalBlocksFetched(1)
    reporter.incLocalBytesRead(data.size)
    new Segment(source, new FileInputStream(data.getFile).getChannel.position(data.getOffset), Some(data.size))
  }

  private def fetch(blocks: Blocks): Iterator[Segment] = {
    val conf = env.conf
    val inBatches = SortShuffleManager.canUseBatchFetch(slice.partitions.start, slice.partitions.end, context) &&
      !conf.get(config.SHUFFLE_USE_OLD_FETCH_PROTOCOL)
    val streams = new ShuffleBlockFetcherIterator(
      context,
      env.blockManager.blockStoreClient,
      env.blockManager,
      env.mapOutputTracker,
      blocks.iterator,
      streamWrapper = (_: BlockId, stream: InputStream) => stream,
      maxBytesInFlight = conf.get(config.REDUCER_MAX_SIZE_IN_FLIGHT) << 20,
      conf.get(config.REDUCER_MAX_REQS_IN_FLIGHT),
      conf.get(config.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS),
      conf.get(config.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM),
      conf.get(config.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM),
      // The engine checks every block itself.
      detectCorrupt = false,
      detectCorruptUseExtraMemory = false,
      checksumEnabled = false,
      conf.get(config.SHUFFLE_CHECKSUM_ALGORITHM),
      reporter,
      inBatches
    )
    val sources = outputs(blocks).map(source => source.mapId -> source).toMap
    streams.toCompletionIterator.map { case (block, stream) =>
      val mapId = (block: @unchecked) match {
        case single: ShuffleBlockId => single.mapId
        case batch: ShuffleBlockBatchId => batch.mapId
      }
      new Segment(sources(mapId), Channels.newChannel(stream), size = None)
    }
  }

  private def fetching[T](source: MapOutput)(body: => T): T =
    try body
    catch { case failure: IOException if !context.isInterrupted() => throw fetchFailure(source, failure) }

  private def fetchFailure(source: MapOutput, cause: IOException): Throwable =
    new FetchFailedException(source.address, shuffleId, source.mapId, source.mapIndex, slice.partitions.start, cause)
}

private object DirectShuffleInput {

  /** For each executor, its blocks that are not empty, with their sizes and their map tasks' indices. */
  type Blocks = Seq[(BlockManagerId, collection.Seq[(BlockId, Long, Int)])]

  final case class MapOutput(address: BlockManagerId, mapId: Long, mapIndex: Int)
}
