package cerium.bench

import java.nio.file.{Files, Path, Paths, StandardCopyOption}

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.types.StructType

import cerium.spark.compare.{Comparer, Outcome}

/** Compares each engine's answers with plain Spark's, and writes differences.json beside them. Spark's answers are
 *  computed only if they are not on disk. Usage: Checker WORKLOAD.json SPARK_ANSWERS_FOLDER OUTPUT_FOLDER...
 */
object Checker {
  def main(args: Array[String]): Unit = {
    val workload = Workload.read(args(0))
    val spark = SparkSession.builder().getOrCreate()
    Workload.useTables(spark, workload.data)
    val expected = workload.order.map(query => query -> sparkAnswer(spark, workload, query, Paths.get(args(1)))).toMap

    for (output <- args.drop(2).map(Paths.get(_))) {
      val differences = workload.order.flatMap { query =>
        val difference = engineAnswer(spark, output, query, expected(query).schema) match {
          case Some(actual) => Comparer.difference(workload.plan(spark, query), expected(query), actual)
          case None => Some("No answer")
        }
        difference.map(query -> _)
      }
      Workload.writeJson(output.resolve("differences.json"), differences.toMap)
    }
    spark.stop()
  }

  private def sparkAnswer(spark: SparkSession, workload: Workload, query: String, folder: Path): Outcome.Rows = {
    val file = AnswerFile.in(folder, query)
    if (!Files.exists(file)) {
      println(s"  running $query on Spark, whose answer is not yet on disk")
      val partial = Files.createTempFile(folder, query, ".partial")
      Outcome.of(workload.plan(spark, query)) match {
        case answer: Outcome.Rows => AnswerFile.write(partial, answer)
        case Outcome.Failure(_, error) => throw error
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE)
    }
    AnswerFile.read(file)
  }

  private def engineAnswer(spark: SparkSession, output: Path, query: String, schema: StructType): Option[Outcome] =
    Some(AnswerFile.in(output, query)).filter(Files.exists(_)).map(AnswerFile.read).orElse {
      Some(output.resolve(s"$query.parquet")).filter(Files.exists(_)).map(foreignAnswer(spark, _, schema))
    }

  /** DuckDB has other names and types (its average of decimals is a double), so its columns are cast to Spark's. */
  private def foreignAnswer(spark: SparkSession, file: Path, schema: StructType): Outcome = Outcome.of {
    val answer = spark.read.parquet(file.toString).toDF(schema.indices.map(i => s"c$i"): _*)
    answer.select(schema.indices.map(i => answer(s"c$i").cast(schema(i).dataType)): _*).queryExecution
  } match {
    case Outcome.Rows(_, rows) => Outcome.Rows(schema, rows)
    case failure => failure
  }
}
