package org.apache.spark.sql.cerium

import java.util.concurrent.{CompletableFuture, CompletionException, TimeUnit, TimeoutException}

import scala.concurrent.{ExecutionContext, Future}
import scala.jdk.FutureConverters._

import org.json4s.JBool

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.cerium.NodeMetrics.{DataSize, Rows, Time}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, BroadcastExchangeLike}
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.{SQLConf, StaticSQLConf}
import org.apache.spark.util.ThreadUtils

/** Broadcasts its child's rows as blocks, from which each executor builds a table of its own.
 *
 *  @param mode what a JVM join or dynamic partition pruning would want built instead. AQE picks the join's operator
 *              only after the exchange has run, so this serves those too.
 */
final case class CeriumBroadcastExchangeExec(mode: BroadcastMode, child: SparkPlan) extends BroadcastExchangeLike {
  @transient override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.create(sparkContext, Rows, DataSize, Time)

  /** It runs once, however often the query does. */
  override def resetMetrics(): Unit = ()

  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)

  override def runtimeStatistics: Statistics = Statistics(metrics(DataSize).value, Some(metrics(Rows).value))

  @transient private lazy val collected: CompletableFuture[BroadcastBlocks] =
    SQLExecution.withThreadLocalCaptured(session, CeriumBroadcastExchangeExec.threads)(collectBlocks())

  @transient override lazy val relationFuture: CompletableFuture[Broadcast[Any]] =
    collected.thenApply(_.chunks.asInstanceOf[Broadcast[Any]])

  override protected def completionFuture: Future[Broadcast[Any]] =
    relationFuture.asScala.transform(identity, CeriumBroadcastExchangeExec.unwrap)(ExecutionContext.parasitic)

  override protected def doPrepare(): Unit = collected

  /** Waits for the child's tasks. */
  def blocks: BroadcastBlocks = {
    val timeout = conf.broadcastTimeout
    try collected.get(timeout, TimeUnit.SECONDS)
    catch {
      case late: TimeoutException =>
        cancelBroadcastJob(Some("The broadcast timed out."))
        throw QueryExecutionErrors.executeBroadcastTimeoutError(timeout, Some(late))
    }
  }

  private def collectBlocks(): BroadcastBlocks = {
    sparkContext.addJobTag(jobTag)
    sparkContext.setInterruptOnCancel(true)
    val builder = new PipelineBuilder(this)
    val pipeline =
      builder.finish(builder.input(child), output, "blocks", Seq(Rows, DataSize, Time), "compress" -> JBool(true))
    val chunks = pipeline.collect(_.mapChunks(_.toArray).toArray).flatten
    val size = metrics(DataSize).value
    if (size >= conf.maxBroadcastTableSizeInBytes) {
      throw QueryExecutionErrors.cannotBroadcastTableOverMaxTableBytesError(conf.maxBroadcastTableSizeInBytes, size)
    }
    BroadcastBlocks(pipeline.id, sparkContext.broadcast(chunks))
  }

  /** One partition with all the rows. */
  override protected def doExecute(): RDD[InternalRow] = PipelineBuilder.rowsOf(this)(_.input(this))

  override protected[sql] def doExecuteBroadcast[T](): Broadcast[T] = forSpark.asInstanceOf[Broadcast[T]]

  @transient private lazy val forSpark: Broadcast[Any] = {
    val (count, rows) = executeCollectIterator()
    sparkContext.broadcastInternal(mode.transform(rows, Some(count)), serializedOnly = true)
  }

  override protected def doCanonicalize(): SparkPlan = copy(mode.canonicalized, child.canonicalized)
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

object CeriumBroadcastExchangeExec {
  private val threads = ThreadUtils.newDaemonCachedThreadPool(
    "cerium-broadcast",
    SQLConf.get.getConf(StaticSQLConf.BROADCAST_EXCHANGE_MAX_THREAD_THRESHOLD))

  def from(exchange: BroadcastExchangeExec): Either[Fallback, SparkPlan] = exchange.mode match {
    case _: HashedRelationBroadcastMode | IdentityBroadcastMode =>
      Types.schema(exchange.output).map(_ => CeriumBroadcastExchangeExec(exchange.mode, exchange.child))
    case _ => Left(Fallback("it does not feed a join"))
  }

  private def unwrap(failure: Throwable): Throwable = failure match {
    case wrapper: CompletionException => wrapper.getCause
    case other => other
  }
}

final case class BroadcastBlocks(pipelineId: Long, chunks: Broadcast[Array[Array[Byte]]]) {
  def input(nodeId: Int): NativeInput = new SharedInput(nodeId, chunks.value, Some(Origin(pipelineId)))
}
