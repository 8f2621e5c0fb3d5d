package org.apache.spark.sql.cerium

import java.util.Locale

import org.json4s._

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{InternalRow, TableIdentifier}
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.{FilePartition, HadoopFsRelation}
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetOptions, ParquetUtils}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{StructField, StructType}
import org.apache.spark.util.collection.BitSet

/** Reads Parquet files, and returns exactly the rows that pass `filters`. Spark's trait lists and prunes the files, when
 *  they are first asked for.
 */
final case class CeriumScanExec(
    @transient relation: HadoopFsRelation,
    output: Seq[Attribute],
    requiredSchema: StructType,
    partitionFilters: Seq[Expression],
    dataFilters: Seq[Expression],
    filters: Seq[Expression],
    tableIdentifier: Option[TableIdentifier])
    extends FileSourceScanLike
    with CeriumExec {
  override val nodeName: String = s"CeriumScan parquet ${tableIdentifier.fold("")(_.unquotedString)}".trim
  override def disableBucketedScan: Boolean = true
  override def optionalBucketSet: Option[BitSet] = None
  override def optionalNumCoalescedBuckets: Option[Int] = None
  override def getStream: Option[SparkDataStream] = None
  override def inputRDDs(): Seq[RDD[InternalRow]] = Seq(execute())
  override protected def ownMetrics: Map[String, SQLMetric] = driverMetrics
  override protected def holdsRows: Boolean = true

  override def translate(context: PlanContext): Either[Fallback, JValue] = for {
    schema <- Types.schema(output)
    tests <- Nodes.expressions(filters, output, context)
  } yield {
    val options = new ParquetOptions(relation.options, readConf)
    val columns = requiredSchema.lazyZip(ResolveDefaultColumns.existenceDefaultValues(requiredSchema)).map(column)
    context.source(
      "scan",
      "schema" -> schema,
      "columns" -> JArray(columns.toList),
      "filters" -> tests,
      "datetime_rebase" -> JString(options.datetimeRebaseModeInRead),
      "int96_rebase" -> JString(options.int96RebaseModeInRead)
    )(ScanRDD(relation, partitions, _))
  }

  private def readConf = getSqlConf(relation.sparkSession)

  private def column(field: StructField, default: Any): JValue = JObject(
    "name" -> JString(field.name),
    "lower_name" -> (if (readConf.caseSensitiveAnalysis) JNothing else JString(field.name.toLowerCase(Locale.ROOT))),
    "default" -> Literals.translate(default, field.dataType)
  )

  /** The same tasks as Spark's scan would have. */
  @transient private lazy val partitions: Seq[FilePartition] = {
    val listing = dynamicallySelectedPartitions
    val maxSplitBytes = FilePartition.maxSplitBytes(relation.sparkSession, listing)
    val splits = listing.filePartitionIterator.flatMap { partition =>
      partition.files.flatMap { file =>
        PartitionedFileUtil.splitFiles(file, file.getPath, isSplitable = true, maxSplitBytes, partition.values)
      }
    }
    sendDriverMetrics()
    FilePartition.getFilePartitions(relation.sparkSession, splits.toVector.sortBy(-_.length), maxSplitBytes)
  }

  override protected def doCanonicalize(): SparkPlan = copy(
    output = output.map(QueryPlan.normalizeExpressions(_, output)),
    partitionFilters = normalize(partitionFilters.filterNot(_ == DynamicPruningExpression(Literal.TrueLiteral))),
    dataFilters = normalize(dataFilters),
    filters = normalize(filters),
    tableIdentifier = None
  )

  private def normalize(predicates: Seq[Expression]) = QueryPlan.normalizePredicates(predicates, output)
}

object CeriumScanExec extends PredicateHelper {

  /** Settings of parquet-java that change what a read returns or checks. */
  private val UnsupportedSettings =
    Seq("parquet.crypto.factory.class", "parquet.page.verify-checksum.enabled", "parquet.private.read.filter.predicate")

  /** A scan whose filter stays above it. It still drops what it safely can, as Spark's would drop row groups. */
  def from(scan: FileSourceScanExec): Either[Fallback, CeriumScanExec] =
    create(scan, scan.output, scan.dataFilters.filterNot(Expressions.canFail).filter(translates(_, scan)))

  /** A scan that takes the place of its filter too, unless that could fail on rows which a limit never asks for. */
  def from(filter: FilterExec, scan: FileSourceScanExec): Option[CeriumScanExec] =
    if (Expressions.canFail(filter.condition) || !translates(filter.condition, scan)) None
    else create(scan, filter.output, splitConjunctivePredicates(filter.condition)).toOption

  private def translates(predicate: Expression, scan: FileSourceScanExec): Boolean =
    Expressions.translate(predicate, scan.output, PlanContext.Check).isRight

  private def create(scan: FileSourceScanExec, output: Seq[Attribute], filters: Seq[Expression]) = check(scan).map {
    _ =>
      import scan.{dataFilters, partitionFilters, relation, requiredSchema, tableIdentifier}
      CeriumScanExec(relation, output, requiredSchema, partitionFilters, dataFilters, filters, tableIdentifier)
  }

  private def check(scan: FileSourceScanExec): Either[Fallback, Unit] = {
    val relation = scan.relation
    val conf = relation.sparkSession.sessionState.conf
    lazy val options = new ParquetOptions(relation.options, conf)
    lazy val hadoopConf = relation.sparkSession.sessionState.newHadoopConfWithOptions(relation.options)
    val readsMetadata = scan.output.exists(column => FileSourceMetadataAttribute.isValid(column.metadata)) ||
      scan.requiredSchema.names.contains(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME)
    for {
      _ <- Fallback.when(relation.fileFormat.getClass != classOf[ParquetFileFormat], "the files are not plain Parquet")
      _ <- Fallback.when(readsMetadata, "_metadata columns are not supported")
      _ <- Types.schema(scan.output)
      _ <- scan.output.map(_.dataType).find(!Types.isBasic(_)).map(odd => Fallback(s"type ${odd.sql} is not supported")).toLeft(())
      _ <- Fallback.when(
        scan.getTagValue(LateEvaluation.PruningShowsTag).isDefined,
        "a non-deterministic filter depends on which rows Spark's scan skips")
      _ <- Fallback.when(scan.bucketedScan || scan.optionalBucketSet.isDefined, "bucketed scans are not supported")
      _ <- Fallback.when(ParquetUtils.hasFieldIds(scan.requiredSchema), "Parquet field ids are not supported")
      _ <- Fallback.when(options.ignoreCorruptFiles, "ignoreCorruptFiles is set")
      _ <- Fallback.when(options.ignoreMissingFiles, "ignoreMissingFiles is set")
      _ <- Fallback.when(!conf.parquetVectorizedReaderEnabled, "Spark's row-by-row reader converts types differently")
      _ <- Fallback.when(conf.isParquetINT96TimestampConversion, "INT96 time zone conversion is not supported")
      _ <- UnsupportedSettings
        .find(hadoopConf.get(_, "false") != "false")
        .map(key => Fallback(s"$key is set"))
        .toLeft(())
    } yield ()
  }
}
