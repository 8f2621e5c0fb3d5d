package org.apache.spark.sql.cerium

import java.nio.ByteBuffer

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, CodegenFallback, ExprCode}
import org.apache.spark.sql.execution
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType

/** One task's instance of a [[BridgedCall]].
 *
 *  @param partition the index that Spark would give the call's operator, which below a union is not the task's
 */
final class BridgeInput private (call: BridgeInput.Bound, partition: Int) extends NativeInput(call.id) {
  private val context = TaskContext.get()
  private val arguments = new RecordReader(call.argumentCount)
  private val results = new RecordWriter

  /** The engine raises it only if it turns out that Spark would have reached the row. */
  private var failure = Option.empty[Throwable]

  /** A failure may leave it in any state, such as halfway through a map, and the engine may go on with other rows. */
  private var projection = Option.empty[UnsafeProjection]

  /** Spark generates its code on the driver, under the session's settings. A task outside a query, as of `Dataset.rdd`,
   *  does not have those.
   */
  private def newProjection(): UnsafeProjection = {
    val conf = new SQLConf
    call.settings.foreach { case (key, value) => conf.setConfString(key, value) }
    SQLConf.withExistingConf(conf) {
      val created = UnsafeProjection.create(call.results.map(_.freshCopyIfContainsStatefulExpression()))
      created.initialize(partition)
      created
    }
  }

  override def evaluate(records: ByteBuffer): Int = {
    arguments.load(records)
    results.clear()
    try {
      val project = projection.getOrElse(newProjection())
      projection = None
      while (arguments.hasNext) {
        context.killTaskIfInterrupted() // A function may take seconds over each row.
        results.append(project(arguments.next()))
        call.rows.foreach(_ += 1)
      }
      projection = Some(project)
    } catch { case thrown: Throwable => failure = Some(thrown) }
    results.size
  }

  override def read(buffer: ByteBuffer): Unit = buffer.put(results.bytes)

  override def exceptionFor(error: NativeError): Option[Throwable] = failure
}

object BridgeInput {

  /** A call as tasks receive it. */
  final private case class Bound(
      id: Int,
      results: Seq[Expression],
      argumentCount: Int,
      settings: Map[String, String],
      rows: Option[SQLMetric])

  /** Gives each of `tasks` an instance of every call. Their subqueries must have finished. */
  def addTo(tasks: RDD[NativeInput], calls: Seq[(BridgedCall, Int)], operator: SparkPlan): RDD[NativeInput] =
    if (calls.isEmpty) tasks
    else {
      val sharing = operator.conf.getAllConfs
      val plain = sharing + (SQLConf.SUBEXPRESSION_ELIMINATION_ENABLED.key -> "false")
      val bound = calls.toList.map { case (call, id) =>
        Bound(
          id,
          call.results.toList.map(result => bind(if (call.isInLambda) Interpreted(result) else result, call.arguments)),
          call.arguments.length,
          if (call.sharesWork) sharing else plain,
          operator.metrics.get(NodeMetrics.BridgedRows)
        )
      }
      tasks.mapPartitionsWithIndexInternal((partition, own) => own ++ bound.map(new BridgeInput(_, partition)))
    }

  private def bind(e: Expression, arguments: Seq[Attribute]): Expression =
    BindReferences.bindReference(e, arguments).transform { case subquery: execution.ScalarSubquery =>
      SubqueryResult(subquery.toLiteral)
    }

  final private case class Interpreted(child: Expression) extends UnaryExpression with CodegenFallback {
    override def dataType: DataType = child.dataType
    override def nullable: Boolean = true
    override def eval(input: InternalRow): Any = child.eval(input)
    override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
  }

  /** A subquery without its plan. Unlike a literal it is not foldable, so a bad pattern or format in it fails only on
   *  the rows that use it.
   */
  final private case class SubqueryResult(value: Literal) extends LeafExpression {
    override def dataType: DataType = value.dataType
    override def nullable: Boolean = true
    override def eval(input: InternalRow): Any = value.value
    override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode = value.doGenCode(ctx, ev)
  }
}
