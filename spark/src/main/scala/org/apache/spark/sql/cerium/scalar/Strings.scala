package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.StringType
import org.apache.spark.unsafe.types.UTF8String

private object Strings extends Family {
  private val OnlyAscii = "Spark's code takes text that is not ASCII."

  plain[StartsWith]("starts_with")
  plain[EndsWith]("ends_with")
  plain[Contains]("contains")
  plain[Length]("length")
  native[Like](limits = "Bridged unless the pattern is a constant.") {
    case Like(text, pattern @ Literal(source: UTF8String, _), escape) if isPlainPattern(source.toString, escape) =>
      Call("like", Seq(text, pattern, Literal(escape.toString)))
  }
  native[Substring]() { case e if e.dataType == StringType => Call("substring", e.children) }
  native[Concat]() { case Concat(parts) if parts.nonEmpty => Call("concat", parts) }
  native[Upper](limits = OnlyAscii) { case e => Call.declining("upper", e.children, raises = false) }
  native[Lower](limits = OnlyAscii) { case e => Call.declining("lower", e.children, raises = false) }

  /** Spark must raise the error for a misplaced escape. And since it reads invalid UTF-8 as U+FFFD, a pattern that
   *  holds one matches bytes other than its own.
   */
  private def isPlainPattern(pattern: String, escape: Char): Boolean = {
    val chars = pattern.iterator
    def escapesWell = chars.nextOption().exists(next => next == '%' || next == '_' || next == escape)
    escape < 0x80 && chars.forall(char => char != 0xfffd && (char != escape || escapesWell))
  }
}
