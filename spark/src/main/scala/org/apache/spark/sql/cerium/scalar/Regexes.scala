package org.apache.spark.sql.cerium.scalar

import java.util.regex.Pattern

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{ArrayType, BooleanType, DataType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/** Regular expressions and `LIKE`. Only the engine knows which patterns it takes, so it declines the others' rows. */
private object Regexes extends Family {
  private val Subset =
    "Spark's code takes invalid UTF-8, searches that backtrack too much, and patterns with nested or intersected " +
      "classes, flags other than `i`, `m` and `s`, Unicode scripts or blocks, `\\G`, `\\R`, `\\X`, a lookbehind of " +
      "varying length, an atomic group, or a repeated group that can be empty. It also takes text that is not ASCII under `\\b`, text " +
      "beyond Cyrillic under a Unicode category, and text beyond U+FFFF under a lookaround or a " +
      "back reference, or after an empty match."
  private val Groups = s"$Subset So it does a group that lies inside a repeated group or a lookaround."
  private val OddLike = "Spark's code takes a pattern that holds U+FFFD or invalid UTF-8."

  private val Texts: DataType => Boolean = {
    case ArrayType(element, _) => Basic(element)
    case other => Basic(other)
  }

  native[RLike](limits = Subset) { case e => search("rlike", e)(_ => true) }
  native[RegExpInStr](limits = Subset) { case e => search("regexp_instr", e)(_ => true) }
  native[RegExpExtract](limits = Groups) { case e => search("regexp_extract", e)(hasGroup(e.idx)) }
  native[RegExpExtractAll](Texts, Groups) { case e => search("regexp_extract_all", e)(hasGroup(e.idx)) }
  native[RegExpReplace](limits = Groups) { case e => search("regexp_replace", e)(allowsReplacement(e.rep)) }
  native[StringSplit](Texts, s"$Subset Bridged under `${SQLConf.LEGACY_TRUNCATE_FOR_EMPTY_REGEX_SPLIT.key}`.") {
    case e if !SQLConf.get.getConf(SQLConf.LEGACY_TRUNCATE_FOR_EMPTY_REGEX_SPLIT) => search("split", e)(_ => true)
  }

  native[Like](limits = s"$OddLike Bridged if the escape character is not ASCII.") {
    case Like(text, pattern, escape) if escape < 0x80 =>
      val args = Seq(text, pattern, Literal(escape.toString))
      val valid = literalText(pattern).filter(source => Try(StringUtils.escapeLikeRegex(source, escape)).isSuccess)
      if (valid.exists(!_.contains(0xfffd.toChar))) Call("like", args)
      else Call.declining("like", args, raises = valid.isEmpty)
  }
  native[LikeAll](limits = OddLike) { case e => joined("and", likes(e.child, e.patterns)) }
  native[LikeAny](limits = OddLike) { case e => joined("or", likes(e.child, e.patterns)) }
  native[NotLikeAll](limits = OddLike) { case e => joined("and", likes(e.child, e.patterns).map(Not)) }
  native[NotLikeAny](limits = OddLike) { case e => joined("or", likes(e.child, e.patterns).map(Not)) }

  /** Java recurses for each round of a repeated group, and so may overflow its stack on a long text. */
  private val RepeatedGroup = """\)[*+{]""".r

  /** @param suits whether the other arguments are safe with a pattern that has so many groups */
  private def search(name: String, e: Expression)(suits: Int => Boolean): Call = {
    val groupCount = for {
      source <- literalText(e.children(1)) if RepeatedGroup.findFirstIn(source).isEmpty
      pattern <- Try(Pattern.compile(source)).toOption
    } yield pattern.matcher("").groupCount
    Call.declining(name, e.children, raises = !groupCount.exists(suits))
  }

  private def hasGroup(index: Expression)(groupCount: Int): Boolean = index match {
    case IntegerLiteral(group) => group >= 0 && group <= groupCount
    case _ => false
  }

  private def allowsReplacement(replacement: Expression)(groupCount: Int): Boolean =
    literalText(replacement).exists(text => Try("".replaceAll("()" * groupCount, text)).isSuccess)

  private def literalText(e: Expression): Option[String] = Some(e).collect { case Literal(text: UTF8String, _) =>
    text.toString
  }

  private def likes(text: Expression, patterns: Seq[UTF8String]): Seq[Expression] = patterns.map {
    case null => Literal(null, BooleanType)
    case pattern => Like(text, Literal(pattern, StringType), '\\')
  }

  private def joined(connective: String, tests: Seq[Expression]): Call =
    Call(connective, tests.padTo(2, Literal(connective == "and")))
}
