package org.apache.spark.sql.cerium

import scala.concurrent.Future

import org.json4s._

import org.apache.spark.{MapOutputStatistics, PartitionIdPassthrough, ShuffleDependency, SparkEnv}
import org.apache.spark.internal.config
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.cerium.NodeMetrics.{DataSize, PeakMemory, Rows, SpillSize, Time}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLShuffleReadMetricsReporter, SQLShuffleWriteMetricsReporter}

/** A shuffle of blocks. Rows go to the partitions that Spark would send them to, so either side of a join may be Spark's. */
final case class CeriumShuffleExchangeExec(
    override val outputPartitioning: Partitioning,
    child: SparkPlan,
    shuffleOrigin: ShuffleOrigin = ENSURE_REQUIREMENTS,
    advisoryPartitionSize: Option[Long] = None)
    extends ShuffleExchangeLike {
  private def engineMetrics = Seq(Rows, DataSize, Time, PeakMemory, SpillSize)
  @transient private lazy val writeMetrics = SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(sparkContext)
  @transient private lazy val readMetrics = SQLShuffleReadMetricsReporter.createShuffleReadMetrics(sparkContext)
  @transient override lazy val metrics: Map[String, SQLMetric] =
    NodeMetrics.create(sparkContext, engineMetrics: _*) ++ writeMetrics ++ readMetrics

  @transient private lazy val shuffle: NativeShuffle = {
    val builder = new PipelineBuilder(this)
    val root = builder.input(child)
    val (count, partitioning) = PipelineBuilder.checked(translatePartitioning(builder))
    val direct = ShuffleWriter.canWriteDirectly(SparkEnv.get)
    val compress = JBool(direct && sparkContext.conf.get(config.SHUFFLE_COMPRESS)) // Otherwise Spark compresses.
    val pipeline =
      builder.finish(root, output, "shuffle", engineMetrics, "compress" -> compress, "partitioning" -> partitioning)
    val dependency = new ShuffleDependency[Int, Any, Any](
      pipeline.run[Product2[Int, Any]](task => Iterator(0 -> task)),
      new PartitionIdPassthrough(count),
      new UnsafeRowSerializer(1),
      shuffleWriterProcessor = new ShuffleWriter(direct, writeMetrics)
    )
    NativeShuffle(pipeline.id, dependency, direct, readMetrics)
  }

  /** The number of partitions, which for ranges depends on the data, and the plan's "partitioning". */
  private def translatePartitioning(builder: PipelineBuilder): Either[Fallback, (Int, JValue)] = {
    def kind(name: String, count: Int, fields: JField*) =
      count -> JObject("kind" -> JString(name) :: "count" -> JInt(count) :: fields.toList)
    outputPartitioning match {
      case HashPartitioning(keys, count) =>
        Nodes.keys(keys, output, builder).map(k => kind("hash", count, "keys" -> k))
      case RoundRobinPartitioning(count) => Right(kind("round_robin", count))
      case range: RangePartitioning =>
        val bounds = RangeBounds.choose(this, range)
        if (bounds.isEmpty) Right(kind("single", 1))
        else
          for {
            keys <- Nodes.sortKeys(range.ordering, output, builder)
            node <- RangeBounds.node(bounds, range, builder)
          } yield kind("range", bounds.length + 1, "keys" -> keys, "bounds" -> node)
      case _ => Right(kind("single", 1))
    }
  }

  @transient override protected lazy val mapOutputStatisticsFuture: Future[MapOutputStatistics] =
    if (numMappers == 0) Future.successful(null) else sparkContext.submitMapStage(shuffle.dependency)

  override def numMappers: Int = shuffle.dependency.rdd.getNumPartitions
  override def numPartitions: Int = shuffle.dependency.partitioner.numPartitions
  override def shuffleId: Int = shuffle.dependency.shuffleId

  /** The size is that of the rows as Spark would hold them, since its thresholds are set in those terms. */
  override def runtimeStatistics: Statistics = Statistics(metrics(DataSize).value, Some(metrics(Rows).value))

  override def getShuffleRDD(specs: Array[ShufflePartitionSpec]): RDD[InternalRow] =
    new ShuffleRowsRDD(this, new ShuffleBlocksRDD(shuffle, specs, _))

  override protected def doExecute(): RDD[InternalRow] =
    getShuffleRDD(Array.tabulate(numPartitions)(partition => CoalescedPartitionSpec(partition, partition + 1)))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

object CeriumShuffleExchangeExec {
  def from(exchange: ShuffleExchangeExec): Either[Fallback, SparkPlan] = {
    import exchange.{advisoryPartitionSize, child, conf, output, outputPartitioning, shuffleOrigin}
    val checksRows = conf.shuffleOrderIndependentChecksumEnabled || conf.shuffleChecksumMismatchFullRetryEnabled
    for {
      _ <- Fallback.when(checksRows, "checksums of shuffled rows are not supported")
      _ <- Types.schema(output)
      _ <- checkKeys(outputPartitioning, output, PlanContext.Check)
    } yield CeriumShuffleExchangeExec(outputPartitioning, child, shuffleOrigin, advisoryPartitionSize)
  }

  def checkKeys(partitioning: Partitioning, input: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] =
    partitioning match {
      case hash: HashPartitioning => Nodes.keys(hash.expressions, input, context)
      case range: RangePartitioning => Nodes.sortKeys(range.ordering, input, context)
      case SinglePartition | _: RoundRobinPartitioning => Right(JNothing)
      case other => Left(Fallback(s"${other.getClass.getSimpleName} is not supported"))
    }
}

/** What the readers of a shuffle need. `direct` is as in [[ShuffleWriter]]. */
final case class NativeShuffle(
    pipelineId: Long,
    dependency: ShuffleDependency[Int, Any, Any],
    direct: Boolean,
    readMetrics: Map[String, SQLMetric])
