package org.apache.spark.sql.cerium.scalar

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.Invoke
import org.apache.spark.sql.cerium.Expressions
import org.apache.spark.sql.cerium.scalar.Strings.OnlyValid
import org.apache.spark.sql.types.StringType

/** Character sets, bytes spelled as text, and digests. */
private object Encodings extends Family {
  private val SomeCharsets =
    "Bridged unless the character set is the constant UTF-8, US-ASCII or ISO-8859-1. Spark's code takes what does not fit it."

  method(classOf[Invoke], "isValid") { case e if isOfString(e) => Call("is_valid_utf8", e.children) }
  method(classOf[Invoke], "makeValid") { case e if isOfString(e) => Call("make_valid_utf8", e.children) }
  method(classOf[ExpressionImplUtils], "tryValidateUTF8String") { case e => Call("validate_utf8", e.children) }
  method(classOf[ExpressionImplUtils], "validateUTF8String") { case e =>
    Call.declining("validate_utf8", e.children, raises = true)
  }
  method(classOf[Encode], "encode", limits = SomeCharsets)(recoding(latin1 = "to_latin1"))
  method(classOf[StringDecode], "decode", limits = SomeCharsets)(recoding(latin1 = "from_latin1"))

  plain[Hex]("hex")
  plain[Bin]("bin")
  native[Conv]() { case e => Call.declining("conv", e.children, raises = e.ansiEnabled) }
  native[Unhex]() { case e => Call.declining("unhex", e.children, raises = e.failOnError) }
  method(classOf[Base64], "encode") { case e => Call("base64", e.children) }
  native[UnBase64]() { case UnBase64(text, strict) =>
    Call.declining("unbase64", Seq(text, Literal(strict)), raises = true)
  }
  // These are try_to_binary, which would also swallow the errors of its argument.
  native[TryEval](limits = "Only try_to_binary is native, from hex or Base64, and of an argument that cannot fail.") {
    case TryEval(Unhex(text, _)) if !Expressions.canFail(text) => Call("unhex", Seq(text))
    case TryEval(UnBase64(text, true)) if !Expressions.canFail(text) =>
      Call.declining("unbase64", Seq(text, Literal.TrueLiteral), raises = false)
  }
  method(UrlCodec.getClass, "encode", limits = OnlyValid) { case e =>
    Call.declining("url_encode", e.children, raises = false)
  }
  method(UrlCodec.getClass, "decode", limits = s"$OnlyValid It also takes escapes that spell it.") { case e =>
    Call.declining("url_decode", e.children.take(1), raises = e.children(1) != Literal.FalseLiteral)
  }

  plain[Md5]("md5")
  plain[Sha1]("sha1")
  plain[Sha2]("sha2")
  plain[Crc32]("crc32")

  private def isOfString(e: Expression): Boolean = e.children.map(_.dataType) == Seq(StringType)

  private def recoding(latin1: String): PartialFunction[Expression, Call] = Function.unlift { (e: Expression) =>
    val names = Map("utf-8" -> "validate_utf8", "us-ascii" -> "validate_ascii", "iso-8859-1" -> latin1)
    StringLiteral
      .unapply(e.children(1))
      .flatMap(charset => names.get(charset.toLowerCase(Locale.ROOT)))
      .map(Call.declining(_, e.children.take(1), raises = true))
  }
}
