package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils
import org.apache.spark.sql.types.{ArrayType, BinaryType, DataType, StringType}
import org.apache.spark.unsafe.array.ByteArrayMethods
import org.apache.spark.unsafe.types.ByteArray

/** Measuring, searching, cutting and joining strings and binary values. */
private object Strings extends Family {
  val OnlyValid = "Spark's code takes invalid UTF-8."

  /** A length or count that is harmless on rows that Spark would not evaluate. */
  val SmallSize = 1024

  private val Texts: DataType => Boolean = {
    case ArrayType(element, _) => element == StringType
    case other => other == StringType
  }

  plain[Length]("length")
  plain[OctetLength]("octet_length")
  plain[BitLength]("bit_length")
  plain[Empty2Null]("empty_to_null")

  plain[StartsWith]("starts_with")
  plain[EndsWith]("ends_with")
  plain[Contains]("contains")
  method(classOf[ByteArrayMethods], "startsWith") { case e => Call("starts_with", e.children) }
  method(classOf[ByteArrayMethods], "endsWith") { case e => Call("ends_with", e.children) }
  method(classOf[ByteArrayMethods], "contains") { case e => Call("contains", e.children) }
  plain[StringInstr]("instr")
  plain[FindInSet]("find_in_set")
  native[StringLocate]() {
    case e if e.start.nullable => Call("case", Seq(IsNull(e.start), Literal(0), e.copy(start = KnownNotNull(e.start))))
    case StringLocate(part, text, start) => Call("locate", Seq(start, part, text))
  }

  native[Substring]() {
    case e if e.dataType == BinaryType => Call.declining("substring", e.children, raises = !isLiteral(e.len, _ >= 0))
    case e => Call("substring", e.children)
  }
  native[SubstringIndex]() { case e =>
    Call.declining("substring_index", e.children, raises = !isLiteral(e.countExpr, _ != Int.MinValue))
  }
  native[StringSplitSQL](Texts, OnlyValid) { case e => Call.declining("split_at", e.children, raises = false) }
  native[ElementAt]() { case e @ ElementAt(parts: StringSplitSQL, index, Some(default), false) =>
    val part = Coalesce(Seq(e.copy(defaultValueOutOfBound = None), default))
    Call("case", Seq(And(IsNotNull(parts), IsNotNull(index)), part))
  }
  plain[StringTrim]("trim")
  plain[StringTrimLeft]("ltrim")
  plain[StringTrimRight]("rtrim")

  native[Concat]() { case Concat(parts) if parts.nonEmpty => Call("concat", parts) }
  plain[ConcatWs]("concat_ws", Texts)
  native[Elt]() { case e => Call.declining("elt", e.children, raises = e.failOnError) }
  plain[Overlay]("overlay")
  plain[StringReplace]("replace")
  native[Reverse]() { case e if e.dataType == StringType => Call("reverse", e.children) }

  native[StringRepeat]() { case e => growing("repeat", e.children) }
  native[StringSpace]() { case e => growing("repeat", Literal(" ") +: e.children) }
  native[StringLPad]() { case e => growing("lpad", e.children) }
  native[StringRPad]() { case e => growing("rpad", e.children) }
  method(classOf[ByteArray], "lpad") { case e => growing("lpad", e.children) }
  method(classOf[ByteArray], "rpad") { case e => growing("rpad", e.children) }

  method(classOf[CharVarcharCodegenUtils], "readSidePadding") { case e =>
    Call.declining("read_char", e.children, raises = false)
  }
  method(classOf[CharVarcharCodegenUtils], "charTypeWriteSideCheck") { case e =>
    Call.declining("write_char", e.children, raises = true)
  }
  method(classOf[CharVarcharCodegenUtils], "varcharTypeWriteSideCheck") { case e =>
    Call.declining("write_varchar", e.children, raises = true)
  }

  plain[SoundEx]("soundex")
  native[Levenshtein]() { case e => Call("levenshtein", e.children.padTo(3, Literal(Int.MaxValue))) }

  def isLiteral(e: Expression, test: Int => Boolean): Boolean = e match {
    case IntegerLiteral(value) => test(value)
    case _ => false
  }

  /** The second argument sets the result's size. Unless that is known to be small, only Spark's rows may ask for it. */
  private def growing(name: String, args: Seq[Expression]): Call =
    Call.declining(name, args, raises = !isLiteral(args(1), size => size >= 0 && size <= SmallSize))
}
