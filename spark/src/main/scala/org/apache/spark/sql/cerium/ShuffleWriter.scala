package org.apache.spark.sql.cerium

import java.io.{File, FileOutputStream}

import scala.util.Using

import org.apache.spark.{ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.{IndexShuffleBlockResolver, ShuffleWriteMetricsReporter, ShuffleWriteProcessor}
import org.apache.spark.shuffle.checksum.ShuffleChecksumSupport
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLShuffleWriteMetricsReporter}
import org.apache.spark.util.Utils
import org.apache.spark.util.collection.OpenHashSet

/** Stores a map task's chunks, which come in order of partition. The task's one record is the [[NativeTask]] itself.
 *
 *  @param direct whether to write Spark's data file from the engine's memory. Otherwise each chunk passes through the
 *                shuffle manager as a row of one binary column, which suits any manager, and encryption.
 */
final class ShuffleWriter(direct: Boolean, metrics: Map[String, SQLMetric])
    extends ShuffleWriteProcessor
    with ShuffleChecksumSupport {

  override protected def createMetricsReporter(context: TaskContext): ShuffleWriteMetricsReporter =
    new SQLShuffleWriteMetricsReporter(context.taskMetrics().shuffleWriteMetrics, metrics)

  override def write(
      records: Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      mapIndex: Int,
      context: TaskContext): MapStatus = {
    val task = records.next().asInstanceOf[(Int, NativeTask)]._2
    val reporter = createMetricsReporter(context)
    if (direct) writeDirectly(task, dependency, mapId, reporter)
    else {
      val rows = task.mapChunks { chunk =>
        reporter.incRecordsWritten(chunk.rows - 1) // Spark counts the chunk as one.
        chunk.partition -> asRow(chunk)
      }
      super.write(rows, dependency, mapId, mapIndex, context)
    }
  }

  private def asRow(chunk: Chunk): UnsafeRow = {
    val writer = new UnsafeRowWriter(1, chunk.bytes.remaining + java.lang.Long.BYTES)
    writer.reset()
    writer.write(0, chunk.toArray)
    writer.getRow
  }

  private def writeDirectly(
      task: NativeTask,
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      reporter: ShuffleWriteMetricsReporter): MapStatus = {
    val env = SparkEnv.get
    val resolver = env.shuffleManager.shuffleBlockResolver.asInstanceOf[IndexShuffleBlockResolver]
    // When a shuffle is no longer needed, Spark deletes the files only of the maps listed here.
    val mapIds = resolver.taskIdMapsForShuffle.computeIfAbsent(dependency.shuffleId, _ => new OpenHashSet[Long](16))
    mapIds.synchronized(mapIds.add(mapId))

    val lengths = new Array[Long](dependency.partitioner.numPartitions)
    val file = resolver.createTempFile(resolver.getDataFile(dependency.shuffleId, mapId))
    try {
      val checksums = writeChunks(task, file, lengths, reporter)
      // If another attempt got there first, this replaces the lengths with its own.
      resolver.writeMetadataFileAndCommit(dependency.shuffleId, mapId, lengths, checksums, file)
    } finally file.delete()
    MapStatus(env.blockManager.shuffleServerId, lengths, mapId)
  }

  /** Fills in each partition's length, and returns the checksums by which Spark diagnoses a damaged block. */
  private def writeChunks(
      task: NativeTask,
      file: File,
      lengths: Array[Long],
      reporter: ShuffleWriteMetricsReporter): Array[Long] = {
    val checksums = createPartitionChecksums(lengths.length, SparkEnv.get.conf)
    Using.resource(new FileOutputStream(file).getChannel) { channel =>
      def append(chunk: Chunk): Unit = {
        val start = System.nanoTime()
        lengths(chunk.partition) += chunk.bytes.remaining
        if (checksums.nonEmpty) checksums(chunk.partition).update(chunk.bytes.duplicate())
        while (chunk.bytes.hasRemaining) reporter.incBytesWritten(channel.write(chunk.bytes).toLong)
        reporter.incRecordsWritten(chunk.rows)
        reporter.incWriteTime(System.nanoTime() - start)
      }
      while (task.withNextChunk(append).isDefined) {}
    }
    getChecksumValues(checksums)
  }
}

object ShuffleWriter {

  /** Whether shuffle data is plain files on local disks, which Spark serves without looking inside. */
  def canWriteDirectly(env: SparkEnv): Boolean =
    env.shuffleManager.getClass == classOf[SortShuffleManager] &&
      config.SHUFFLE_IO_PLUGIN_CLASS.defaultValue.contains(env.conf.get(config.SHUFFLE_IO_PLUGIN_CLASS)) &&
      !env.conf.get(config.IO_ENCRYPTION_ENABLED) &&
      !Utils.isPushBasedShuffleEnabled(env.conf, isDriver = true)
}
