package cerium.spark.compare

import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.types.StructType

import cerium.spark.compare.Outcome.{Failure, Rows}
import cerium.spark.compare.Values.Row

/** Decides whether an outcome is equal to Spark's: the same schema and the same values bit for bit, or the same error
 *  condition. It leaves open only what Spark leaves to the order of rows:
 *   - the last digits of floating-point aggregates, and of what is computed from them;
 *   - the order of the result, except as a top-level ORDER BY fixes it;
 *   - which of several tied rows a top-level LIMIT or OFFSET keeps.
 */
object Comparer {
  private val RowsShown = 5

  /** How `actual` differs from `expected`, if it does.
   *
   *  @param query the query that gave `expected`. Its session must have Cerium off during this call: where the rows
   *               differ under an ORDER BY or a LIMIT, it is asked which rows tie.
   */
  def difference(query: => QueryExecution, expected: Outcome, actual: Outcome): Option[String] =
    (expected, actual) match {
      case (Rows(schema, _), Rows(other, _)) if schema != other =>
        Some(s"Spark's schema is ${show(schema)}, but this is ${show(other)}")
      case (Rows(schema, rows), Rows(_, others)) =>
        rowDifference(query, rows.map(Values.ofRow(_, schema)), others.map(Values.ofRow(_, schema)))
      case (Failure(condition, _), Failure(other, _)) if condition == other => None
      case _ => Some(s"Spark ${show(expected)}\nbut this ${show(actual)}")
    }

  private def rowDifference(
      query: QueryExecution,
      expected: IndexedSeq[Row],
      actual: IndexedSeq[Row]): Option[String] = {
    val matcher = RowMatcher.forOutputOf(query.optimizedPlan)
    val ranking = Ranking.of(query.analyzed)
    def onlyTiesDiffer = expected.length == actual.length && (ranking.isOrdered || ranking.isCut) &&
      ranking.ties(query, actual.length).exists(fitsTies(matcher, actual, ranking.offset, _))

    contentDifference(matcher, expected, actual)
      .orElse(if (ranking.isOrdered) orderDifference(matcher, expected, actual) else None)
      .filterNot(_ => onlyTiesDiffer)
  }

  private def contentDifference(matcher: RowMatcher, expected: Seq[Row], actual: Seq[Row]): Option[String] = {
    val missing = matcher.unmatched(expected, actual)
    val extra = matcher.unmatched(actual, expected)
    Option.when(missing.nonEmpty || extra.nonEmpty) {
      s"Spark gives ${expected.length} rows, and this ${actual.length}${show("missing", missing)}${show("extra", extra)}"
    }
  }

  private def orderDifference(matcher: RowMatcher, expected: IndexedSeq[Row], actual: IndexedSeq[Row]): Option[String] =
    expected.indices.find(i => !matcher.matches(expected(i), actual(i))).map { i =>
      s"The order differs: Spark's row ${i + 1} is ${Values.show(expected(i))}, but this is ${Values.show(actual(i))}"
    }

  /** Whether every row, counting places from `offset`, is one of the run of ties that covers its place. */
  private def fitsTies(matcher: RowMatcher, rows: IndexedSeq[Row], offset: Int, ties: Seq[Seq[Row]]): Boolean = {
    val bounds = ties.scanLeft(-offset)(_ + _.length)
    bounds.last >= rows.length && ties.lazyZip(bounds).forall { (tied, start) =>
      matcher.unmatched(rows.slice(start, start + tied.length), tied).isEmpty
    }
  }

  private def show(schema: StructType): String = s"(${schema.toDDL})"

  private def show(outcome: Outcome): String = outcome match {
    case Rows(_, rows) => s"gives ${rows.length} rows"
    case Failure(condition, error) => s"fails with $condition: ${error.getMessage}"
  }

  private def show(label: String, rows: Seq[Row]): String =
    if (rows.isEmpty) ""
    else rows.take(RowsShown).map(Values.show).mkString(s"\n${rows.length} $label:\n  ", "\n  ", "")
}
