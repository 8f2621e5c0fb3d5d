package cerium.bench

import java.nio.file.{Path, Paths}
import java.util.concurrent.Executors
import java.util.concurrent.TimeUnit.{MILLISECONDS, MINUTES}

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.{QueryExecution, SimpleMode}

import cerium.spark.compare.Outcome

/** Times a workload on whatever engine spark-submit was given. Usage: Runner WORKLOAD.json OUTPUT_FOLDER */
object Runner {

  /** The twin of `Timing` in bench/workload.py. */
  final case class Timing(
      seconds: Double,
      error: Option[String],
      cancelled: Boolean,
      spilled_bytes: Map[String, Long],
      fallbacks: Seq[String])

  def main(args: Array[String]): Unit = {
    val workload = Workload.read(args(0))
    val output = Paths.get(args(1))
    val spark = SparkSession.builder().getOrCreate()

    for (data <- workload.warm_up_data) {
      print("  warming up ")
      Workload.useTables(spark, data)
      for (query <- workload.order) {
        Outcome.of(workload.plan(spark, query))
        print(".")
      }
      println()
    }

    Workload.useTables(spark, workload.data)
    val profile = Option.when(workload.profile)(new Profile)
    profile.foreach(spark.sparkContext.addSparkListener)
    val timings = workload.order.map(query => query -> time(spark, workload, query, output, profile))
    Workload.writeJson(output.resolve("timings.json"), timings.toMap)

    spark.stop() // Delivers the last stages' events to the profile.
    profile.foreach(_.report().foreach(println))
  }

  /** The clock runs from the query's text to its rows on the driver. */
  private def time(
      spark: SparkSession,
      workload: Workload,
      query: String,
      output: Path,
      profile: Option[Profile]): Timing = {
    val startMs = System.currentTimeMillis()
    val startNs = System.nanoTime()
    lazy val execution = workload.plan(spark, query)
    val limit = workload.limits.get(query)
    val outcome = limit.fold(Outcome.of(execution))(within(spark, _)(Outcome.of(execution)))
    val seconds = (System.nanoTime() - startNs) / 1e9
    awaitIdle(spark)

    outcome match {
      case answer: Outcome.Rows =>
        profile.foreach(_.add(query, execution.executedPlan, startMs, System.currentTimeMillis()))
        AnswerFile.write(AnswerFile.in(output, query), answer)
        println(f"  $query%-4s $seconds%7.2f s")
        Timing(seconds, None, cancelled = false, Profile.spilledBytes(execution.executedPlan), fallbacks(execution))
      case Outcome.Failure(_, error) if limit.exists(_ <= seconds) =>
        println(f"  $query%-4s lost after $seconds%.2f s")
        Timing(seconds, Some(error.toString), cancelled = true, Map.empty, Nil)
      case Outcome.Failure(condition, error) =>
        error.printStackTrace()
        println(f"  $query%-4s failed with $condition")
        Timing(seconds, Some(error.toString), cancelled = false, Map.empty, Nil)
    }
  }

  /** A query is many jobs, and may be between two when its time runs out. */
  private def within(spark: SparkSession, seconds: Double)(body: => Outcome): Outcome = {
    val timer = Executors.newSingleThreadScheduledExecutor()
    timer.scheduleWithFixedDelay(
      () => spark.sparkContext.cancelAllJobs(),
      (seconds * 1000).ceil.toLong,
      50,
      MILLISECONDS)
    try body
    finally {
      timer.shutdownNow()
      timer.awaitTermination(1, MINUTES)
    }
  }

  /** A cancelled task may run on for a while, at the next query's expense. */
  private def awaitIdle(spark: SparkSession): Unit =
    while (spark.sparkContext.statusTracker.getExecutorInfos.exists(_.numRunningTasks > 0)) Thread.sleep(20)

  /** What EXPLAIN says that Cerium leaves to Spark: operators, and bridged expressions. */
  private def fallbacks(execution: QueryExecution): Seq[String] =
    execution.explainString(SimpleMode).linesIterator.filter(_.matches(".* (runs on Spark:|bridges) .*")).toSeq
}
