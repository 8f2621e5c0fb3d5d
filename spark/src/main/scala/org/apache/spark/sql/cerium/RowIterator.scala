package org.apache.spark.sql.cerium

import org.apache.spark.sql.catalyst.InternalRow

/** A task's output in the `rows` format. A row is valid until the next call. */
final class RowIterator(task: NativeTask, columns: Int) extends Iterator[InternalRow] {
  private val records = new RecordReader(columns)

  override def hasNext: Boolean = {
    while (!records.hasNext && task.withNextChunk(chunk => records.load(chunk.bytes)).isDefined) {}
    records.hasNext
  }

  override def next(): InternalRow = if (hasNext) records.next() else throw new NoSuchElementException
}
