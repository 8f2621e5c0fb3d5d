package org.apache.spark.sql.cerium

import java.nio.ByteBuffer

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.unsafe.Platform

/** The rows in some records from the engine. As with Spark's generated code, a row is valid until the next call.
 *
 *  Rows point into a copy on the heap, since a Python or pipe writer thread may still hold one after the task's native
 *  memory is freed (SPARK-33277).
 */
final private[cerium] class RecordReader(columns: Int) {
  private val row = new UnsafeRow(columns)
  private var records = Array.emptyByteArray
  private var position = 0
  private var end = 0

  def load(bytes: ByteBuffer): Unit = {
    position = 0
    end = bytes.remaining
    if (end > records.length) records = new Array[Byte](end)
    bytes.get(records, 0, end)
  }

  def hasNext: Boolean = position < end

  def next(): UnsafeRow = {
    val start = Platform.BYTE_ARRAY_OFFSET + position.toLong
    val size = Platform.getLong(records, start).toInt
    row.pointTo(records, start + java.lang.Long.BYTES, size)
    position += java.lang.Long.BYTES + size
    row
  }
}

/** Rows as records for the engine. */
final private[cerium] class RecordWriter {
  private var records = Array.emptyByteArray
  private var filled = 0

  def size: Int = filled

  /** Valid until the next change. */
  def bytes: ByteBuffer = ByteBuffer.wrap(records, 0, filled)

  def clear(): Unit = filled = 0

  def append(row: UnsafeRow): Unit = {
    val end = Math.addExact(filled, java.lang.Long.BYTES + row.getSizeInBytes)
    if (end > records.length) records = java.util.Arrays.copyOf(records, Math.max(end, 2 * records.length))
    val start = Platform.BYTE_ARRAY_OFFSET + filled.toLong
    Platform.putLong(records, start, row.getSizeInBytes.toLong)
    copy(row, start + java.lang.Long.BYTES)
    filled = end
  }

  /** For a few words, a general copy takes longer than a cheap function does to make the row. */
  private def copy(row: UnsafeRow, to: Long): Unit =
    if (row.getSizeInBytes > 64) row.writeToMemory(records, to)
    else {
      var done = 0
      while (done < row.getSizeInBytes) {
        Platform.putLong(records, to + done, Platform.getLong(row.getBaseObject, row.getBaseOffset + done))
        done += java.lang.Long.BYTES
      }
    }
}
