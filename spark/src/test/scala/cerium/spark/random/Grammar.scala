package cerium.spark.random

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Random
import scala.util.matching.Regex

/** Generated SQL, with the expressions that it was made from. */
final case class Phrase(sql: String, parts: Seq[Phrase] = Nil)

/** Makes random SQL from the rules in a file, whose head explains their format. */
final class Grammar(file: Path) {
  private val Rule = """(\w+) (=|:|\?) (.*)""".r
  private val Hole = """\{(\$?\w+)(#\w+)?}""".r

  private val rules: Map[(String, String), IndexedSeq[String]] = Files
    .readAllLines(file)
    .asScala
    .toIndexedSeq
    .filterNot(line => line.isBlank || line.startsWith("#"))
    .flatMap {
      case Rule(name, kind, choices) => choices.split(" ;; ").map((name, kind) -> _.trim)
      case line => throw new IllegalArgumentException(s"$file has a line that is no rule: $line")
    }
    .groupMap(_._1)(_._2)

  private def choices(name: String, kind: String) = rules.getOrElse((name, kind), IndexedSeq.empty)

  private val sets = rules.keys.collect { case (name, "?") => name }.toSeq.sorted

  /** The types that have a column, with their edge values. */
  val values: Seq[(String, IndexedSeq[String])] = choices("any", "?").map(name => name -> choices(name, "="))

  /** A type's own forms, and those of the sets that it is in. */
  private def forms(name: String): IndexedSeq[String] = choices(name, ":") ++
    sets.filter(choices(_, "?").contains(name)).flatMap(choices(_, ":")).map(_.replace("{self", s"{$name"))

  def phrase(name: String, depth: Int, random: Random): Phrase = {
    def pick(from: IndexedSeq[String]) = from(random.nextInt(from.length))
    val isType = values.exists(_._1 == name)
    if (name.startsWith("$")) Phrase(pick(choices(name.tail, "=")))
    else if (sets.contains(name)) phrase(pick(choices(name, "?")), depth, random)
    else if (!isType) fill(pick(choices(name, "=")), depth, random)
    else if (depth > 0 && random.nextInt(4) > 0) {
      val call = fill(pick(forms(name)), depth - 1, random)
      call.copy(sql = s"(${call.sql})")
    } else if (random.nextInt(6) == 0) Phrase(s"(${pick(choices(name, "="))})")
    else Phrase(s"${name}_${random.nextInt(Grammar.ColumnsPerType)}")
  }

  /** Within one template, a set stands for one type, and holes with the same label for one phrase. */
  private def fill(template: String, depth: Int, random: Random): Phrase = {
    val members = sets.map(set => set -> choices(set, "?")(random.nextInt(choices(set, "?").length))).toMap
    val holes = Hole.findAllMatchIn(template).toSeq
    def identity(hole: Regex.Match) = Option(hole.group(2)).getOrElse(hole.start.toString)
    val parts = holes.distinctBy(identity).map { hole =>
      identity(hole) -> phrase(members.getOrElse(hole.group(1), hole.group(1)), depth, random)
    }
    val byHole = parts.toMap
    Phrase(Hole.replaceAllIn(template, hole => Regex.quoteReplacement(byHole(identity(hole)).sql)), parts.map(_._2))
  }
}

object Grammar {
  val ColumnsPerType = 2
}
