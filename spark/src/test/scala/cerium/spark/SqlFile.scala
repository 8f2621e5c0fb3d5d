package cerium.spark

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Using

/** A statement, with what the comment lines before it declare. */
final case class SqlStatement(
    place: String = "",
    text: String = "",
    fallback: Option[String] = None,
    error: Option[String] = None,
    ansiError: Option[String] = None,
    bridged: Option[String] = None,
    declines: Boolean = false) {
  def isQuery: Boolean = text.matches("""(?is)(\(|(SELECT|WITH|VALUES|FROM|TABLE)\b).*""")
}

/** Statements that run in a database of their own, once for each combination of the values in `matrix`. */
final case class SqlCase(
    name: String,
    matrix: Vector[(String, Seq[String])] = Vector.empty,
    statements: Vector[SqlStatement] = Vector.empty) {

  /** The name and the settings of each run. */
  def runs: Seq[(String, Seq[(String, String)])] =
    matrix.foldLeft(Seq((name, Seq.empty[(String, String)]))) { case (runs, (key, values)) =>
      for ((title, settings) <- runs; value <- values)
        yield (if (values.length > 1) s"$title [$key=$value]" else title, settings :+ (key -> value))
    }
}

/** Reads the case format that docs/development.md describes. */
object SqlFile {
  private val Directive = """-- (case|set|matrix|fallback|bridged|declines|error|ansi-error): *(.*\S) *""".r
  private val Comment = """\s*(?:--.*)?""".r
  // Quoted text is skipped whole, so that a semicolon in it does not end the statement.
  private val Statement =
    """(?s)((?:'(?:\\.|[^'\\]++)*+'|"(?:\\.|[^"\\]++)*+"|`[^`]*+`|--.*?\n|[^'"`;])*+);\s*(?:--.*)?""".r
  private val Setting = """([^=\s]+) *= *(.*)""".r

  def list(folder: Path): Seq[Path] =
    Using.resource(Files.newDirectoryStream(folder, "*.sql"))(_.asScala.toSeq.sorted)

  def stem(file: Path): String = file.getFileName.toString.stripSuffix(".sql")

  def cases(file: Path): Seq[SqlCase] = {
    // The first element gathers what precedes the first case, which every case then starts from.
    var cases = Vector(SqlCase(stem(file)))
    var next = SqlStatement()
    def update(change: SqlCase => SqlCase): Unit = cases = cases.init :+ change(cases.last)
    def set(key: String, values: Seq[String]): Unit =
      update(c => c.copy(matrix = c.matrix.filterNot(_._1 == key) :+ (key -> values)))

    for ((line, index) <- Files.readAllLines(file).asScala.zipWithIndex) {
      val place = s"${file.getFileName}:${index + 1}"
      if (next.text.isEmpty) next = next.copy(place = place)
      line match {
        case Directive(_, _) if next.text.nonEmpty => malformed(next.place, "the statement does not end with ;")
        case Directive("case", name) => cases :+= cases.head.copy(name = s"${stem(file)}: $name")
        case Directive("set", Setting(key, value)) => set(key, Seq(value))
        case Directive("matrix", Setting(key, values)) => set(key, values.split(",").map(_.trim).toSeq)
        case Directive("fallback", reason) => next = next.copy(fallback = Some(reason))
        case Directive("bridged", call) => next = next.copy(bridged = Some(call))
        case Directive("declines", _) => next = next.copy(declines = true)
        case Directive("error", condition) => next = next.copy(error = Some(condition))
        case Directive("ansi-error", condition) => next = next.copy(ansiError = Some(condition))
        case Directive(_, _) => malformed(place, "expected KEY = VALUE")
        case Comment() =>
        case _ =>
          s"${next.text}$line\n" match {
            case Statement(text) =>
              update(c => c.copy(statements = c.statements :+ next.copy(text = text.trim)))
              next = SqlStatement()
            case unfinished => next = next.copy(text = unfinished)
          }
      }
    }
    if (next.text.nonEmpty) malformed(next.place, "the statement does not end with ;")
    if (cases.length == 1) cases else cases.tail
  }

  private def malformed(place: String, problem: String): Nothing = throw new IllegalArgumentException(
    s"$place: $problem")
}
