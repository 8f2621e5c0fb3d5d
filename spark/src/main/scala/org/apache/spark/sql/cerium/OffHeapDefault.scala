package org.apache.spark.sql.cerium

import java.lang.management.ManagementFactory

import com.sun.management.OperatingSystemMXBean

import org.apache.spark.SparkConf
import org.apache.spark.internal.{config, Logging}
import org.apache.spark.util.Utils

/** Gives the engine memory where the user set no off-heap size.
 *
 *  Spark sizes its off-heap pool from that setting even when `spark.memory.offHeap.enabled` is false. Setting the size
 *  alone therefore leaves Spark's own operators on the heap, and asks for no larger container.
 */
object OffHeapDefault extends Logging {
  private val MiB = 1L << 20
  private val Least = 64 * MiB

  def applyTo(conf: SparkConf): Unit = if (conf.get(config.MEMORY_OFFHEAP_SIZE) == 0) {
    val system = ManagementFactory.getPlatformMXBean(classOf[OperatingSystemMXBean])
    val bytes = size(conf, Runtime.getRuntime.maxMemory, system.getTotalMemorySize)
    conf.set(config.MEMORY_OFFHEAP_SIZE, bytes)
    val message = s"Cerium uses up to ${Utils.bytesToString(bytes)} outside each executor's heap, and spills beyond it"
    if (!inContainer(conf)) logInfo(message)
    else
      logWarning(s"$message. Set ${config.MEMORY_OFFHEAP_ENABLED.key} and ${config.MEMORY_OFFHEAP_SIZE.key} for more")
  }

  /** What Spark's own operators would have had of the heap, as far as that fits beside the heap. */
  def size(conf: SparkConf, driverHeapBytes: Long, machineBytes: Long): Long = {
    val isLocal = Utils.isLocalMaster(conf)
    val heap = if (isLocal) driverHeapBytes else conf.get(config.EXECUTOR_MEMORY) * MiB
    val room =
      if (isLocal) (machineBytes - heap) / 4 * 3
      else if (inContainer(conf)) overheadBytes(conf, heap) / 2 // The JVM itself needs the rest.
      else Long.MaxValue
    ((heap - 300 * MiB) / 5 * 3).min(room).max(Least)
  }

  private def inContainer(conf: SparkConf): Boolean = {
    val master = conf.get("spark.master")
    master == "yarn" || master.startsWith("k8s")
  }

  private def overheadBytes(conf: SparkConf, heapBytes: Long): Long =
    conf.get(config.EXECUTOR_MEMORY_OVERHEAD).map(_ * MiB).getOrElse {
      val share = (conf.get(config.EXECUTOR_MEMORY_OVERHEAD_FACTOR) * heapBytes).toLong
      share.max(conf.get(config.EXECUTOR_MIN_MEMORY_OVERHEAD) * MiB)
    }
}
