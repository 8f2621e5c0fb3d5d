package cerium.spark.compare

import scala.util.control.NonFatal

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.{QueryExecution, SQLExecution}
import org.apache.spark.sql.types.StructType

/** What running a query gave. */
sealed trait Outcome extends Product with Serializable

object Outcome {

  /** The rows are Spark's internal ones, since converting them loses invalid UTF-8 and some old dates. */
  final case class Rows(schema: StructType, rows: IndexedSeq[InternalRow]) extends Outcome

  /** `condition` is Spark's error condition or, for an error without one, the class of its root cause. */
  final case class Failure(condition: String, error: Throwable) extends Outcome

  /** Runs a query to its end. It is passed by name so that errors in parsing and analysis are outcomes too. */
  def of(query: => QueryExecution): Outcome =
    try {
      val execution = query
      val rows = SQLExecution.withNewExecutionId(execution, Some("collect"))(execution.executedPlan.executeCollect())
      Rows(execution.analyzed.schema, rows.toIndexedSeq)
    } catch {
      case NonFatal(error) => Failure(conditionOf(error), error)
    }

  private def conditionOf(error: Throwable): String = {
    val causes = Iterator.iterate(error)(_.getCause).takeWhile(_ != null).toSeq
    causes
      .collectFirst { case cause: SparkThrowable if cause.getCondition != null => cause.getCondition }
      .getOrElse(causes.last.getClass.getName)
  }
}
