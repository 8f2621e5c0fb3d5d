package org.apache.spark.sql.cerium

import java.util.UUID
import java.util.concurrent.TimeUnit

import scala.collection.mutable

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.memory.MemoryMode
import org.apache.spark.storage.TempLocalBlockId
import org.apache.spark.util.ThreadUtils

/** The plans that are open in this JVM. The tasks of a stage share one, and with it their broadcast tables. */
object PlanCache {

  /** An executor is not told when a stage ends, unless it ran all of the stage's tasks. */
  private val IdleNanos = TimeUnit.SECONDS.toNanos(1)

  /** A second action on the same Dataset runs the same pipeline, but in a new stage. */
  final private case class Key(pipelineId: Long, stageId: Int)

  final class OpenPlan private[PlanCache] (val handle: Long, private[PlanCache] var tasksLeft: Int) {
    private[PlanCache] var users = 0
    private[PlanCache] var lastUsed = 0L
  }

  private val plans = mutable.Map.empty[Key, OpenPlan]
  private var lastUsed = Option.empty[Long]
  private lazy val sweeper = ThreadUtils.newDaemonSingleThreadScheduledExecutor("cerium-plan-sweeper")

  def acquire(pipeline: Pipeline, context: TaskContext): OpenPlan = synchronized {
    Library.require()
    def open = new OpenPlan(Native.openPlan(pipeline.json, new StorageMemory), pipeline.taskCount)
    val plan = plans.getOrElseUpdate(Key(pipeline.id, context.stageId()), open)
    plan.users += 1
    plan
  }

  def release(plan: OpenPlan): Unit = synchronized {
    plan.users -= 1
    plan.tasksLeft -= 1
    plan.lastUsed = System.nanoTime()
    lastUsed = Some(plan.lastUsed)
    if (plan.users == 0) {
      if (plan.tasksLeft == 0) closeUnused(_ eq plan)
      sweeper.schedule((() => closeIdle(IdleNanos)): Runnable, IdleNanos, TimeUnit.NANOSECONDS)
    }
  }

  /** Closes the plans that have had no task for so long. If the whole engine has had none, returns its spare pages. */
  def closeIdle(nanos: Long = 0): Unit = synchronized {
    val now = System.nanoTime()
    closeUnused(now - _.lastUsed >= nanos)
    if (plans.isEmpty && lastUsed.exists(now - _ >= nanos)) {
      Native.trim()
      lastUsed = None
    }
  }

  private def closeUnused(chosen: OpenPlan => Boolean): Unit =
    for ((key, plan) <- plans.toSeq if plan.users == 0 && chosen(plan)) {
      plans -= key
      Native.close(plan.handle)
    }

  /** Broadcast tables outlive the task that builds them, so they count as storage. */
  final private class StorageMemory extends NativeMemory {
    private val manager = SparkEnv.get.memoryManager
    private val name = TempLocalBlockId(new UUID(0, 0)) // Spark only logs it.

    override def acquire(bytes: Long): Long =
      if (manager.acquireStorageMemory(name, bytes, MemoryMode.OFF_HEAP)) bytes else 0

    override def release(bytes: Long): Unit = manager.releaseStorageMemory(bytes, MemoryMode.OFF_HEAP)
  }
}
