package org.apache.spark.sql.cerium

import java.nio.{ByteBuffer, ByteOrder}

import scala.annotation.{switch, tailrec}

import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan, WholeStageCodegenExec}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}
import org.apache.spark.unsafe.types.UTF8String

/** The batches of one of Spark's columnar sources, as records for a columnar `rows` node (engine/vector/plain_columns.h). */
final class ColumnInput(nodeId: Int, batches: Iterator[ColumnarBatch], types: Array[DataType])
    extends ChunkedInput(nodeId) {
  import ColumnInput._

  private var record = ByteBuffer.allocate(0)

  override protected def pieces(): Iterator[ByteBuffer] = batches.flatMap { batch =>
    Iterator.range(0, batch.numRows, BatchRows).map(start => write(batch, start, batch.numRows.min(start + BatchRows)))
  }

  private def write(batch: ColumnarBatch, start: Int, end: Int): ByteBuffer = {
    record.clear()
    reserve(HeaderBytes)
    record.putLong(0).putInt(end - start)
    for (c <- types.indices) {
      reserve((end - start) * (1 + java.lang.Long.BYTES))
      val flagsAt = writeFlags(batch.column(c), start, end) - start
      val layout = layoutOf(types(c)).get
      if (layout >= Text) writeBytes(batch.column(c), layout, start, end, flagsAt)
      else writeNumbers(batch.column(c), layout, types(c), start, end, flagsAt)
    }
    record.putLong(0, record.position().toLong - java.lang.Long.BYTES).flip()
  }

  private def reserve(bytes: Int): Unit = if (record.remaining < bytes) {
    val capacity = Math.addExact(record.position(), bytes).max(2 * record.capacity)
    record = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(record.flip())
  }

  private def writeFlags(vector: ColumnVector, start: Int, end: Int): Int = {
    val (bytes, at) = (record.array, record.position())
    java.util.Arrays.fill(bytes, at, at + end - start, 1.toByte)
    var row = if (vector.hasNull) start else end
    while (row < end) {
      if (vector.isNullAt(row)) bytes(at + row - start) = 0
      row += 1
    }
    record.position(at + end - start)
    at
  }

  /** Some vectors refuse to be read under a null. */
  private def writeNumbers(
      vector: ColumnVector,
      layout: Int,
      of: DataType,
      start: Int,
      end: Int,
      flagsAt: Int): Unit = {
    val out = record
    val flags = out.array
    def unscaled(row: Int) = {
      val decimal = of.asInstanceOf[DecimalType]
      vector.getDecimal(row, decimal.precision, decimal.scale).toUnscaledLong
    }
    var row = start
    while (row < end) {
      val valid = flags(flagsAt + row) != 0
      (layout: @switch) match {
        case Booleans => out.put(if (valid && vector.getBoolean(row)) 1.toByte else 0.toByte)
        case Bytes => out.put(if (valid) vector.getByte(row) else 0.toByte)
        case Shorts => out.putShort(if (valid) vector.getShort(row) else 0.toShort)
        case Ints => out.putInt(if (valid) vector.getInt(row) else 0)
        case Longs => out.putLong(if (valid) vector.getLong(row) else 0)
        case Floats => out.putFloat(if (valid) vector.getFloat(row) else 0)
        case Doubles => out.putDouble(if (valid) vector.getDouble(row) else 0)
        case IntDecimals => out.putInt(if (valid) unscaled(row).toInt else 0)
        case _ => out.putLong(if (valid) unscaled(row) else 0)
      }
      row += 1
    }
  }

  private def writeBytes(vector: ColumnVector, layout: Int, start: Int, end: Int, flagsAt: Int): Unit = {
    val sizesAt = record.position()
    record.position(sizesAt + (end - start) * Integer.BYTES)
    var row = start
    while (row < end) {
      val value =
        if (record.get(flagsAt + row) == 0) UTF8String.EMPTY_UTF8
        else if (layout == Text) vector.getUTF8String(row)
        else UTF8String.fromBytes(vector.getBinary(row))
      reserve(value.numBytes)
      value.writeTo(record.putInt(sizesAt + (row - start) * Integer.BYTES, value.numBytes))
      row += 1
    }
  }
}

object ColumnInput {
  private val BatchRows = 4096
  private val HeaderBytes = 12

  final private val Booleans = 0
  final private val Bytes = 1
  final private val Shorts = 2
  final private val Ints = 3
  final private val Longs = 4
  final private val Floats = 5
  final private val Doubles = 6
  final private val IntDecimals = 7
  final private val LongDecimals = 8
  final private val Text = 9
  final private val Binary = 10

  /** The operator that can give `plan`'s rows as columns, if all of them are flat and narrow. */
  @tailrec def sourceOf(plan: SparkPlan): Option[SparkPlan] = plan match {
    case WholeStageCodegenExec(transition: ColumnarToRowExec) => sourceOf(transition)
    case ColumnarToRowExec(columnar) => sourceOf(columnar)
    case _ => Option.when(plan.supportsColumnar && plan.output.forall(c => layoutOf(c.dataType).isDefined))(plan)
  }

  private def layoutOf(dataType: DataType): Option[Int] = Some(dataType).collect {
    case BooleanType => Booleans
    case ByteType => Bytes
    case ShortType => Shorts
    case IntegerType | DateType => Ints
    case LongType | TimestampType | TimestampNTZType => Longs
    case FloatType => Floats
    case DoubleType => Doubles
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_INT_DIGITS => IntDecimals
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_LONG_DIGITS => LongDecimals
    case _: StringType => Text
    case BinaryType => Binary
  }
}
