package org.apache.spark.sql.cerium.scalar

import scala.util.matching.Regex

import org.apache.spark.sql.catalyst.expressions.{Expression, FormatNumber, FormatString, Literal, StringLiteral}
import org.apache.spark.sql.cerium.scalar.Strings.{OnlyValid, SmallSize, isLiteral}
import org.apache.spark.sql.types.{DoubleType, FloatType, IntegerType, IntegralType, StringType}

/** `format_number` and `format_string`. The engine's `printf.c` describes the arguments that a format becomes. */
private object StringFormats extends Family {
  private val FewDigits = "Spark's code takes floats that are not finite or would show more than 14 digits."
  private val PlainFormats = "Bridged unless the format is a constant that uses every argument, with only %s for " +
    "strings and integers, %d, %x, %f and %%, and no flags but -, 0, + and the comma."
  private val MostDecimals = 38
  private val DefaultDecimals = 6

  /** An index, flags, a width, decimals and a letter. It matches at every percent sign, so that none passes for text. */
  private val Specifier =
    """%(?:([1-9]\d?)\$)?([-0+,]*)(\d{0,4})(?:\.(\d\d?))?(?s:.?)""".r

  native[FormatNumber](limits = s"Bridged with a pattern. $FewDigits") {
    case e if e.d.dataType == IntegerType =>
      Call.declining("format_number", e.children, raises = !isLiteral(e.d, _ <= SmallSize))
  }
  native[FormatString](limits = s"$PlainFormats $FewDigits $OnlyValid")(Function.unlift(formatString))

  private def formatString(e: FormatString): Option[Call] = for {
    format <- StringLiteral.unapply(e.children.head)
    args <- arguments(format, e.children.tail)
  } yield Call.declining("format_string", args, raises = false)

  private def arguments(format: String, values: Seq[Expression]): Option[Seq[Expression]] = {
    val specifiers = Specifier.findAllMatchIn(format).filter(_.matched != "%%").toSeq
    val texts = (0 +: specifiers.map(_.end)).zip(specifiers.map(_.start) :+ format.length).map { case (start, end) =>
      Literal(format.substring(start, end).replace("%%", "%"))
    }
    val inTurn = Iterator.from(0)
    val positions = specifiers.map(specifier => Option(specifier.group(1)).fold(inTurn.next())(_.toInt - 1))
    val groups = specifiers.lazyZip(positions).lazyZip(texts.tail).map { (specifier, position, text) =>
      values.lift(position).flatMap(conversion(specifier, _)).map(_ :+ text)
    }
    Option
      .when(groups.forall(_.isDefined) && positions.toSet == values.indices.toSet)(texts.head +: groups.flatten.flatten)
  }

  /** None for what Java refuses, too, so that Spark raises its error. */
  private def conversion(specifier: Regex.Match, value: Expression): Option[Seq[Expression]] = {
    val flags = specifier.group(2)
    val width = specifier.group(3).toIntOption.getOrElse(0)
    val decimals = Option(specifier.group(4)).map(_.toInt)
    val fitsWidth = flags.count("-0".contains(_)) <= width.sign && width <= SmallSize
    Some((specifier.matched.last, value.dataType, decimals))
      .collect {
        case ('s', StringType, None) => ('s', "-", 0)
        case ('s', _: IntegralType, None) => ('d', "-", 0)
        case ('d', _: IntegralType, None) => ('d', "-0+,", 0)
        case (letter @ ('x' | 'X'), _: IntegralType, None) => (letter, "-0", 0)
        case ('f', FloatType | DoubleType, _) => ('f', "-0+,", decimals.getOrElse(DefaultDecimals))
      }
      .collect {
        case (letter, allowed, places) if flags.diff(allowed).isEmpty && fitsWidth && places <= MostDecimals =>
          Seq(value, Literal(flags :+ letter), Literal(width), Literal(places))
      }
  }
}
