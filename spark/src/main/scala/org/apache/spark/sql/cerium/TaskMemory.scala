package org.apache.spark.sql.cerium

import org.apache.spark.TaskContext
import org.apache.spark.memory.{MemoryConsumer, MemoryMode}

/** One native task's account with Spark's memory manager. Its owner serialises all calls but `spill`. */
abstract class TaskMemory(context: TaskContext)
    extends MemoryConsumer(context.taskMemoryManager(), MemoryMode.OFF_HEAP)
    with NativeMemory {
  private var peak = 0L
  private var spilling = false

  /** Granted to the engine, and still in use, but given back to Spark. */
  private var writtenOff = 0L

  def peakBytes: Long = peak

  /** Runs `body` with the means to make the engine spill, if that is possible at once. Spark holds its own lock here,
   *  which a thread in the engine may be waiting for.
   */
  protected def ifSpillable(body: (Long => Unit) => Long): Long

  /** A request during a spill could make Spark ask the consumer that is waiting for it to spill in turn. */
  override def acquire(bytes: Long): Long = {
    val granted = if (spilling) 0L else acquireMemory(bytes)
    peak = peak.max(getUsed + writtenOff)
    granted
  }

  override def release(bytes: Long): Unit = {
    val settled = bytes.min(writtenOff)
    writtenOff -= settled
    freeMemory(bytes - settled)
  }

  override def spill(bytes: Long, trigger: MemoryConsumer): Long = ifSpillable { spillEngine =>
    val before = getUsed
    spilling = true
    try spillEngine(bytes.min(before) + writtenOff)
    finally spilling = false
    if (!trigger.isInstanceOf[TaskMemory]) writeOff(bytes - (before - getUsed))
    before - getUsed
  }

  /** Spark's operators fail where they get no page, while the engine takes its working memory regardless. So that
   *  memory is better off the books than in their way.
   */
  private def writeOff(wanted: Long): Unit = {
    val bytes = wanted.min(getUsed).min(TaskMemory.WorkingBytes - writtenOff).max(0)
    writtenOff += bytes
    freeMemory(bytes)
  }
}

private object TaskMemory {

  /** About what a pipeline of several operators keeps after it has spilled all its rows. */
  private val WorkingBytes = 16L << 20
}
