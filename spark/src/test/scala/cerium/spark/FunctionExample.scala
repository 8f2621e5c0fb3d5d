package cerium.spark

import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo
import org.apache.spark.sql.catalyst.optimizer._

/** A query that `DESCRIBE FUNCTION EXTENDED` shows, with the settings that the examples before it made. */
final case class FunctionExample(function: String, query: String, settings: Map[String, String]) {
  def info: ExpressionInfo = FunctionRegistry.expressions(function)._1
}

object FunctionExample {
  private val Statement = """(?s)> +(\S.*?);[ \t]*(?:\n|$)""".r
  private val Setting = """(?is)SET +([\w.]+) *= *(.*)""".r

  /** Without these, the optimiser would compute most examples itself. */
  val NoFolding: (String, String) = "spark.sql.optimizer.excludedRules" -> Seq(
    ConstantFolding,
    ConvertToLocalRelation,
    NullPropagation,
    BooleanSimplification,
    SimplifyConditionals,
    SimplifyBinaryComparison,
    SimplifyExtractValueOps
  ).map(_.ruleName).mkString(",")

  lazy val all: Seq[FunctionExample] =
    FunctionRegistry.expressions.toSeq.sortBy(_._1).flatMap { case (function, (info, _)) =>
      val statements = Statement.findAllMatchIn(info.getExamples).map(_.group(1)).toSeq
      val settings = statements.scanLeft(Map.empty[String, String]) {
        case (before, Setting(key, value)) => before + (key -> value)
        case (before, _) => before
      }
      statements.zip(settings).collect {
        case (query, current) if SqlStatement(text = query).isQuery => FunctionExample(function, query, current)
      }
    }
}
