package org.apache.spark.sql.cerium.scalar

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.cerium.scalar.CharMaps.{cases, casesAreUsual}
import org.apache.spark.sql.cerium.scalar.Strings.OnlyValid
import org.apache.spark.unsafe.types.UTF8String

/** Functions for which it matters what each character is. */
private object Characters extends Family {
  private val UsualCases =
    s"Bridged if the JVM's default language has its own rules of case, as Turkish does. $OnlyValid"
  private val PlainSigma = s"$UsualCases It also takes a capital sigma next to a digit, a mark or most punctuation."

  native[Upper](limits = UsualCases) { case Upper(text) if casesAreUsual => mapping("upper", text, cases.upper) }
  native[Lower](limits = PlainSigma) { case Lower(text) if casesAreUsual => mapping("lower", text, cases.lower) }
  native[InitCap](limits = PlainSigma) {
    case InitCap(text) if casesAreUsual => mapping("initcap", text, cases.lower, cases.title)
  }
  native[StringTranslate](limits = s"Bridged unless both lists of characters are constants. $OnlyValid") {
    case e @ StringTranslate(text, Literal(from: UTF8String, _), Literal(to: UTF8String, _)) =>
      val targets = StringTranslate.buildDict(from, to, e.collationId).asScala.toSeq
      mapping("translate", text, CharMaps.of(targets.map { case (char, target) => char -> target.filter(_ != 0) }))
  }
  native[Mask](limits = s"Bridged if a mask lies beyond U+FFFF. $OnlyValid") {
    case Mask(text, Cover(upper), Cover(lower), Cover(digit), Cover(other)) =>
      mapping("mask", text, CharMaps.classes, other, upper, lower, digit)
  }

  plain[Ascii]("ascii")
  plain[Chr]("chr")
  method(classOf[ExpressionImplUtils], "quote", limits = OnlyValid) { case e =>
    Call.declining("quote", e.children, raises = false)
  }
  method(classOf[ExpressionImplUtils], "isLuhnNumber", limits = "Spark's code takes text that is not ASCII.") {
    case e => Call.declining("luhn_check", e.children, raises = false)
  }

  private def mapping(name: String, text: Expression, constants: Literal*): Call =
    Call.declining(name, text +: constants, raises = false)

  /** A mask of one UTF-16 unit, or an empty one for a class of characters that stays as it is. */
  private object Cover {
    def unapply(e: Expression): Option[Literal] = Some(e).collect {
      case Literal(null, _) => Literal("")
      case Literal(mask: UTF8String, _) if mask.toString.length == 1 => Literal(mask.toString)
    }
  }
}
