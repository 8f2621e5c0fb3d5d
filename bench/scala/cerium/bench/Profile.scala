package cerium.bench

import java.util.concurrent.ConcurrentLinkedQueue

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import org.apache.spark.scheduler.{SparkListener, SparkListenerStageCompleted, StageInfo}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.metric.SQLMetric

/** Where each query's time went: its final plan with the SQL metrics, and its stages. */
final class Profile extends SparkListener {
  private val stages = new ConcurrentLinkedQueue[StageInfo]
  private val queries = mutable.Buffer.empty[() => Seq[String]]

  override def onStageCompleted(event: SparkListenerStageCompleted): Unit = stages.add(event.stageInfo)

  def add(query: String, plan: SparkPlan, startMs: Long, endMs: Long): Unit = {
    val tree = Profile.describe(plan, indent = "")
    queries += { () =>
      val own = stages.asScala.toSeq.filter(_.submissionTime.exists(ms => ms >= startMs && ms < endMs))
      Seq("", s"== $query: ${endMs - startMs} ms") ++ tree ++ ("" +: Profile.StageHeading +:
        own.sortBy(_.submissionTime).map(Profile.describe(_, startMs)))
    }
  }

  /** Call this after the session has stopped, since stages are reported asynchronously. */
  def report(): Seq[String] = queries.toSeq.flatMap(_())
}

object Profile extends AdaptiveSparkPlanHelper {
  private val MiB = 1024.0 * 1024
  private val OperatorWidth = 160
  private val StageHeading = "stage  tasks  start ms    end ms   task ms    CPU ms     GC ms  shuffle in MiB  out MiB"

  /** By operator class, for those that spilled. Every engine has its own name for the metric. */
  def spilledBytes(plan: SparkPlan): Map[String, Long] =
    collectWithSubqueries(plan) { case operator =>
      val spills = operator.metrics.filter { case (name, metric) =>
        name.contains("spill") && metric.metricType == "size"
      }
      operator.getClass.getSimpleName -> spills.values.map(_.value).sum
    }.filter(_._2 > 0).groupMapReduce(_._1)(_._2)(_ + _)

  private def describe(operator: SparkPlan, indent: String): Seq[String] = {
    val metrics = operator.metrics.toSeq.sortBy(_._1).collect {
      case (name, metric) if metric.value > 0 => s"$name=${describe(metric)}"
    }
    val lines = (indent + operator.simpleString(maxFields = 8).take(OperatorWidth)) +:
      Option.when(metrics.nonEmpty)(metrics.mkString(s"$indent  [", ", ", "]")).toSeq
    lines ++ (allChildren(operator) ++ operator.subqueries).flatMap(describe(_, indent + "  "))
  }

  private def describe(metric: SQLMetric): String = metric.metricType match {
    case "size" => f"${metric.value / MiB}%.1f MiB"
    case "timing" => s"${metric.value} ms"
    case "nsTiming" => s"${metric.value / 1000000} ms"
    case _ => f"${metric.value}%,d"
  }

  private def describe(stage: StageInfo, queryStartMs: Long): String = {
    val tasks = stage.taskMetrics
    val times = (stage.submissionTime ++ stage.completionTime).map(_ - queryStartMs) ++
      Seq(tasks.executorRunTime, tasks.executorCpuTime / 1000000, tasks.jvmGCTime)
    f"${stage.stageId}%5d${stage.numTasks}%7d" + times.map(ms => f"$ms%10d").mkString +
      f"${tasks.shuffleReadMetrics.totalBytesRead / MiB}%16.1f${tasks.shuffleWriteMetrics.bytesWritten / MiB}%9.1f"
  }
}
