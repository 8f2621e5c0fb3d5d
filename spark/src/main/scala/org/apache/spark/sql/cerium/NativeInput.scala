package org.apache.spark.sql.cerium

import java.nio.ByteBuffer

import org.json4s.{JNothing, JValue}

/** A failure in the engine. `id` is that of the node or expression at fault, or 0. */
final case class NativeError(condition: String, parameters: Map[String, String], id: Int)

/** The output of an earlier pipeline: of some of its tasks and some of its partitions, or by default all of it. */
final case class Origin(pipelineId: Long, tasks: Option[Range] = None, partitions: Option[Range] = None)

/** What one task gives to one node of its plan. It is made on the executor, and opens nothing until it is read.
 *
 *  Buffers are the engine's own memory, lent for the call. An exception thrown here reaches Spark as the same object.
 */
abstract class NativeInput(val nodeId: Int) extends AutoCloseable {

  /** The node's entry in the task's "nodes". */
  def settings: JValue = JNothing

  /** Continues the node's byte stream into `buffer`. Putting nothing marks the end. */
  def read(buffer: ByteBuffer): Unit = ()

  /** Opens one of a scan's files in place of the one before, and returns its size. */
  def openFile(fileIndex: Int): Long = 0

  /** Fills `buffer` from `offset` in one of a scan's files, stopping short only at the file's end. */
  def readFile(fileIndex: Int, offset: Long, buffer: ByteBuffer): Unit = ()

  /** Runs a bridged call over records of arguments, and returns the size of the results, which `read` then gives. */
  def evaluate(records: ByteBuffer): Int = 0

  /** The exception for an error whose id is this node's, if the input can say more than the engine did. */
  def exceptionFor(error: NativeError): Option[Throwable] = None

  /** Whether the node's rows and bytes count as the task's input in Spark's UI. */
  def readsStorage: Boolean = false

  /** Where the stream comes from, if the engine wrote it. A dump records this instead of the bytes. */
  def origin: Option[Origin] = None

  /** Receives what the node did, before `close`. */
  def report(totals: NodeTotals): Unit = ()

  /** Called once, when a task that has started ends in any way. */
  override def close(): Unit = ()
}
