package cerium.spark.compare

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, Expression, InterpretedOrdering, Literal}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.QueryExecution

import cerium.spark.compare.Values.Row

/** The ORDER BY, OFFSET and LIMIT at the top of a query, which leave some rows' places and presence open.
 *
 *  @param uncut the query without its OFFSET and LIMIT, and with its sort keys as extra columns at the end
 */
final private case class Ranking(uncut: LogicalPlan, keys: Seq[Attribute], offset: Int, isCut: Boolean) {
  def isOrdered: Boolean = keys.nonEmpty

  /** Asks Spark for the uncut query's rows, as runs of ties in order; nothing if that query fails. */
  def ties(query: QueryExecution, rowsWanted: Int): Option[Seq[Seq[Row]]] = {
    val rowLimit = (offset.toLong + rowsWanted + Ranking.RowsPastLimit).min(Int.MaxValue).toInt
    val execution = query.sparkSession.sessionState.executePlan(Limit(Literal(rowLimit), uncut))
    Some(Outcome.of(execution)).collect { case Outcome.Rows(schema, rows) =>
      val columns = schema.length - keys.length
      val inexact = RowMatcher.forOutputOf(execution.optimizedPlan).inexact
      val values = rows.map(Values.ofRow(_, schema))
      // Spark's own ordering decides, since keys with different bits can tie: 0.0 and -0.0, or collated strings.
      val orderings = keys.map(key => InterpretedOrdering.forSchema(Seq(key.dataType)))
      def tiesWithPrevious(row: Int) = (columns until schema.length).zip(orderings).forall { case (column, ordering) =>
        def key(of: Int) = InternalRow(rows(of).get(column, schema(column).dataType))
        ordering.equiv(key(row - 1), key(row)) ||
        inexact(column) && Values.close(values(row - 1)(column), values(row)(column))
      }
      val starts = rows.indices.filter(row => row == 0 || !tiesWithPrevious(row))
      starts.lazyZip(starts.drop(1) :+ rows.length).map(values.slice(_, _).map(_.take(columns)))
    }
  }
}

private object Ranking {

  /** Bounds the driver's memory. A tied row that Spark puts further than this past the LIMIT counts as a difference. */
  private val RowsPastLimit = 1000000

  def of(analyzed: LogicalPlan): Ranking = analyzed match {
    case sort: Sort if sort.global =>
      val keys = sort.order.zipWithIndex.map { case (order, i) => Alias(order.child, s"sort_key_$i")() }
      Ranking(Project(sort.output ++ keys, sort), keys.map(_.toAttribute), offset = 0, isCut = false)
    case Limit(_, child) => of(child).copy(isCut = true)
    case Offset(rows, child) =>
      val below = of(child)
      below.copy(offset = below.offset + count(rows), isCut = true)
    case Project(columns, child) =>
      val below = of(child)
      below.copy(uncut = Project(columns ++ below.keys, below.uncut))
    case WithCTE(body, definitions) =>
      val below = of(body)
      below.copy(uncut = WithCTE(below.uncut, definitions))
    case _ => Ranking(analyzed, keys = Nil, offset = 0, isCut = false)
  }

  private def count(rows: Expression): Int = rows.eval().asInstanceOf[Int]
}
