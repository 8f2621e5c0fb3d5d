package org.apache.spark.sql.cerium.scalar

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.unsafe.types.UTF8String

/** Patterns of dates and times, as the tokens that engine/functions/time/pattern.h describes. */
private object TimePattern {
  final private case class Token(letter: Char, count: Int) {
    def isNumber: Boolean = "yMdDHkKhmsS".contains(letter) && !(letter == 'M' && count > 2)
    def isOffset: Boolean = letter == 'X' || letter == 'x'
    def isFixedWidth: Boolean = isNumber && letter != 'S' && count > 1
  }

  private val Text = '\''
  private val Piece = """(?s)([a-zA-Z])\1*+|'[^']++'|.""".r

  /** How often each letter may be repeated. */
  private val Written: Map[Char, Seq[Int]] =
    Map('y' -> (1 to 6), 'M' -> (1 to 4), 'E' -> (1 to 4), 'S' -> (1 to 9), 'a' -> Seq(1)) ++
      "DXx".map(_ -> (1 to 3)) ++ "QdHkKhms".map(_ -> (1 to 2))
  private val Read = Written -- "QE" ++ Map('y' -> Seq(1, 2, 4), 'D' -> Seq(1, 3), 'x' -> Seq(2, 3))

  val DayName: Literal = encode(Seq(Token('E', 3)))
  val MonthName: Literal = encode(Seq(Token('M', 3)))
  val OfCast: Literal = encode(tokenize("yyyy-MM-dd HH:mm:ss", Written).get :+ Token('.', 1))

  /** A constant by which the engine writes what Spark does. */
  object Writable {
    def unapply(pattern: Expression): Option[Literal] = source(pattern).flatMap(tokenize(_, Written)).map(encode)
  }

  /** A constant by which the engine reads what Spark does. */
  object Readable {
    def unapply(pattern: Expression): Option[Literal] =
      source(pattern).flatMap(tokenize(_, Read)).filter(tokens => endsAreClear(tokens) && saysOnce(tokens)).map(encode)
  }

  private def source(pattern: Expression): Option[String] = Some(pattern).collect {
    case Literal(text: UTF8String, _) if SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY =>
      text.toString
  }

  /** Spark and Java disagree in places on what two quotes in a row mean. */
  private def tokenize(pattern: String, counts: Map[Char, Seq[Int]]): Option[Seq[Token]] = {
    def text(chars: String) = Some(chars.getBytes(UTF_8).toSeq.map(byte => Token(Text, byte.toInt)))
    def field(letter: Char, count: Int) =
      Option.when(counts.get(letter).exists(_.contains(count)))(Seq(Token(letter, count)))
    val pieces = Piece.findAllIn(pattern).toSeq.map {
      case "'" | "[" | "]" | "{" | "}" | "#" => None
      case "Z" | "ZZ" | "ZZZ" => field('x', 2)
      case quoted if quoted.head == Text => text(quoted.tail.init)
      case letters if letters.head < 0x80 && letters.head.isLetter => field(letters.head, letters.length)
      case other => text(other)
    }
    Option.when(!pattern.contains("''") && pieces.forall(_.isDefined))(pieces.flatten.flatten)
  }

  /** Java has rules of its own for sharing out a run of digits. They come to ours if all the widths are fixed. */
  private def endsAreClear(tokens: Seq[Token]): Boolean =
    !tokens.exists(token => token.letter == Text && token.count >= '0' && token.count <= '9') &&
      tokens.zip(tokens.drop(1)).forall { case (first, next) =>
        !(first.isNumber || first.isOffset) || !next.isNumber || (first.isFixedWidth && next.isFixedWidth)
      }

  /** Java checks the fields that overlap against each other. */
  private def saysOnce(tokens: Seq[Token]): Boolean =
    Seq("y", "MD", "dD", "HkKh", "Hka", "m", "s", "S", "Xx").forall { overlapping =>
      tokens.count(token => overlapping.contains(token.letter)) <= 1
    }

  private def encode(tokens: Seq[Token]): Literal =
    Literal(tokens.flatMap(token => Seq(token.letter.toByte, token.count.toByte)).toArray)
}
