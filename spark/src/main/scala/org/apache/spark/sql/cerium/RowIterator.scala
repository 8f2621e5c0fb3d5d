package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.unsafe.Platform

/** A task's output in the `rows` format. As with Spark's generated code, a row is valid until the next call.
 *
 *  Rows point into a copy on the heap, since a Python or pipe writer thread may still hold one after the task's native
 *  memory is freed (SPARK-33277).
 */
final class RowIterator(task: NativeTask, columns: Int) extends Iterator[InternalRow] {
  private val row = new UnsafeRow(columns)
  private var records = Array.emptyByteArray
  private var position = 0
  private var end = 0

  override def hasNext: Boolean = {
    while (position == end && task.withNextChunk(copy).isDefined) {}
    position < end
  }

  override def next(): InternalRow = {
    if (!hasNext) throw new NoSuchElementException
    val start = Platform.BYTE_ARRAY_OFFSET + position.toLong
    val size = Platform.getLong(records, start).toInt
    row.pointTo(records, start + java.lang.Long.BYTES, size)
    position += java.lang.Long.BYTES + size
    row
  }

  private def copy(chunk: Chunk): Unit = {
    position = 0
    end = chunk.bytes.remaining
    if (end > records.length) records = new Array[Byte](end)
    chunk.bytes.get(records, 0, end)
  }
}
