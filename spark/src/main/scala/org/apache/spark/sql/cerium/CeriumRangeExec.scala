package org.apache.spark.sql.cerium

import org.json4s.{JLong, JObject, JValue}

import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{LeafExecNode, RangeExec, SparkPlan}

/** The same numbers in the same partitions as Spark's. */
final case class CeriumRangeExec(range: logical.Range) extends CeriumExec with LeafExecNode {
  @transient private lazy val counterpart = RangeExec(range)

  override def output: Seq[Attribute] = range.output
  override def outputOrdering: Seq[SortOrder] = counterpart.outputOrdering
  override def outputPartitioning: Partitioning = counterpart.outputPartitioning
  override def simpleString(maxFields: Int): String = s"Cerium${counterpart.simpleString(maxFields)}"
  override protected def doCanonicalize(): SparkPlan = copy(range.canonicalized.asInstanceOf[logical.Range])

  override def translate(context: PlanContext): Either[Fallback, JValue] = {
    import counterpart.{isEmptyRange, numElements, numSlices}
    val span = numElements * range.step
    // Spark's generated code wraps around on these, and loses rows.
    Fallback.when(!span.isValidLong || !(span + range.start).isValidLong, "the range overflows a BIGINT").map { _ =>
      context.source("range", "step" -> JLong(range.step)) { id =>
        if (isEmptyRange) sparkContext.emptyRDD[NativeInput]
        else {
          val slices = RangeSlices(id, range.start, range.step, numElements, numSlices)
          sparkContext
            .parallelize(Seq.empty[Int], numSlices)
            .mapPartitionsWithIndexInternal((i, _) => Iterator(slices(i)))
        }
      }
    }
  }
}

final private case class RangeSlices(nodeId: Int, start: Long, step: Long, count: BigInt, slices: Int) {
  def apply(index: Int): NativeInput = new NativeInput(nodeId) {
    private val first = count * index / slices
    override def readsStorage: Boolean = true
    override def settings: JValue = JObject(
      "start" -> JLong((first * step + start).toLong),
      "count" -> JLong((count * (index + 1) / slices - first).toLong))
  }
}
