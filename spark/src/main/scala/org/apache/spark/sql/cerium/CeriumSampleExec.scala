package org.apache.spark.sql.cerium

import scala.util.hashing.MurmurHash3

import org.json4s.{JLong, JObject, JValue}

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/** A sample without replacement. Of the same rows in the same order, it keeps those that Spark would. */
final case class CeriumSampleExec(lowerBound: Double, upperBound: Double, seed: Long, child: SparkPlan)
    extends CheapExec
    with UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def translate(context: PlanContext): Either[Fallback, JValue] = {
    def numerator(bound: Double) = JLong(Math.scalb(bound.max(0).min(1), 53).ceil.toLong)
    context.input(child).map { input =>
      context.node("sample", "input" -> input, "lower" -> numerator(lowerBound), "upper" -> numerator(upperBound))
    }
  }

  override def combineInputs(nodeId: Int, inputs: Seq[RDD[NativeInput]]): RDD[NativeInput] = {
    val firstSeed = seed
    inputs.head.mapPartitionsWithIndexInternal((index, own) => own ++ Seq(new SampleSeed(nodeId, firstSeed + index)))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

final private class SampleSeed(nodeId: Int, seed: Long) extends NativeInput(nodeId) {

  /** The state in which `XORShiftRandom` starts, which it keeps to itself. */
  override def settings: JValue = {
    val bytes = java.nio.ByteBuffer.allocate(8).putLong(seed).array
    val low = MurmurHash3.bytesHash(bytes)
    JObject("state" -> JLong(MurmurHash3.bytesHash(bytes, low).toLong << 32 | Integer.toUnsignedLong(low)))
  }
}
