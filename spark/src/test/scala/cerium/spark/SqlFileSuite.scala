package cerium.spark

import java.nio.file.{Files, Path, Paths}

import scala.collection.mutable
import scala.util.Try

import org.apache.spark.sql.cerium.NodeMetrics
import org.apache.spark.sql.execution.SparkPlan

import cerium.spark.compare.Outcome

/** Turns SQL files into tests. Queries go to `check`; writes and DDL run once, on Spark. */
trait SqlCases extends CeriumSuite {
  protected def check(query: SqlStatement): Unit

  protected def register(file: Path): Unit =
    for (sqlCase <- SqlFile.cases(file); (name, settings) <- sqlCase.runs) test(name) {
      val failures = withConf(settings: _*) {
        inEmptyDatabase(
          sqlCase.statements.flatMap(statement => Try(run(statement)).failed.toOption.map(statement -> _)))
      }
      failures.headOption.foreach { case (_, firstError) =>
        val reports = failures.map { case (statement, error) =>
          s"${statement.place}: ${statement.text}\n${error.getMessage}"
        }
        fail(reports.mkString("\n\n"), Option(firstError.getCause).getOrElse(firstError))
      }
    }

  protected def declaredError(statement: SqlStatement): Option[String] =
    statement.ansiError.filter(_ => spark.sessionState.conf.ansiEnabled).orElse(statement.error)

  private def run(statement: SqlStatement): Unit =
    if (statement.isQuery) check(statement)
    else {
      val outcome = withoutCerium(Outcome.of(spark.sql(statement.text).queryExecution))
      declaredError(statement).fold(assertSucceeds(outcome))(assertFails(outcome, _))
    }

  /** Afterwards the case's tables, temporary views and SET statements are undone. */
  private def inEmptyDatabase[T](body: => T): T = {
    val settings = spark.conf.getAll
    spark.sql("CREATE DATABASE sql_case")
    spark.sql("USE sql_case")
    try body
    finally {
      spark.sql("USE default")
      spark.sql("DROP DATABASE sql_case CASCADE")
      spark.sessionState.catalog.clearTempTables()
      for ((key, value) <- spark.conf.getAll if !settings.get(key).contains(value))
        settings.get(key).fold(spark.conf.unset(key))(spark.conf.set(key, _))
    }
  }
}

/** tests/sql, where a query must succeed, natively, unless it declares otherwise. */
class SqlFileSuite extends SqlCases {
  private val folder = root.resolve("tests/sql")

  sys.env.getOrElse("CERIUM_CASES", "").split("[ ,]+").filter(_.nonEmpty) match {
    case Array() => SqlFile.list(folder).foreach(register)
    case names => names.foreach(name => register(folder.resolve(s"${SqlFile.stem(Paths.get(name))}.sql")))
  }

  override protected def check(query: SqlStatement): Unit = {
    val native = query.fallback.isEmpty && query.bridged.isEmpty
    declaredError(query) match {
      case Some(condition) => assertSameError(spark.sql(query.text), condition, native)
      case None if native => assertDeclines(assertSameAsSpark(query.text), query.declines)
      case None => assertSameWithFallback(spark.sql(query.text))
    }
    lazy val explained = spark.sql(s"EXPLAIN ${query.text}").head().getString(0)
    val bridged =
      query.bridged.toSeq.flatMap(call => Seq(s" bridges $call", query.fallback.getOrElse("No operator falls back")))
    for (text <- query.fallback ++ bridged if !explained.contains(text))
      fail(s"EXPLAIN does not show \"$text\":\n$explained")
  }

  private def assertDeclines(plan: SparkPlan, declared: Boolean): Unit = {
    val values = operators(plan).flatMap(_.metrics.get(NodeMetrics.BridgedRows)).map(_.value).sum
    if (declared != (values > 0)) fail(s"The engine left $values values to Spark's code")
  }
}

/** `$CERIUM_SHARED/cases`, where a query may fail as long as it agrees with Spark, and a few may fall back. Each runs
 *  again with some of its operators left to Spark.
 */
class SharedCasesSuite extends SqlCases {
  private var queryCount = 0
  private val fallingBack = mutable.Buffer.empty[String]

  sys.env.get("CERIUM_SHARED").map(Paths.get(_, "cases")).filter(Files.isDirectory(_)) match {
    case Some(folder) =>
      SqlFile.list(folder).filterNot(SqlFile.stem(_) == "delta").foreach(register)
      test("at least 95% of the queries have no operator on Spark") {
        info(s"${queryCount - fallingBack.length} of $queryCount${fallingBack.map("\n" + _).mkString}")
        assert(queryCount > 0 && fallingBack.length <= queryCount / 20)
      }
    case None => test("shared cases")(cancel("CERIUM_SHARED does not name a folder that holds cases"))
  }

  override protected def check(query: SqlStatement): Unit = {
    val expected = runOnSpark(spark.sql(query.text))
    val actual = runOnCerium(spark.sql(query.text), requireNative = false)
    assertAgree(expected, actual)
    assertAgree(expected, runMixed(spark.sql(query.text), query.text.hashCode))
    queryCount += 1
    fallingBack ++= Try(actual.plan).toOption.flatMap(fallbacks(_).headOption).map(why => s"${query.place}: $why")
  }
}
