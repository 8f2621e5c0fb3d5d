package org.apache.spark.sql.cerium.scalar

import java.util.Locale

import com.ibm.icu.lang.{UCharacter, UProperty}

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.internal.SQLConf

/** What characters become, by the tables of the ICU and the JVM that Spark runs on. The engine's `char_map.h` describes
 *  how a map is spelled.
 */
private object CharMaps {

  /** Later planes have no letters with a case. */
  private val CasedPlanesEnd = 0x20000

  /** The languages for which ICU or the JVM has rules of their own. */
  private val SpecialLanguages = Set("az", "el", "hy", "lt", "tr")

  /** The engine itself sees to ASCII, and to the final sigma.
   *
   *  Spark's own wrappers are not called: loading their class takes seconds, to fill a table of every code point.
   */
  sealed abstract class LetterCases {
    protected def isCased(code: Int): Boolean
    protected def toUpper(letter: String): String
    protected def toLower(letter: String): String
    protected def toTitle(letter: String): String

    lazy val upper: Literal = mapping(toUpper)
    lazy val lower: Literal = mapping(toLower)
    lazy val title: Literal = mapping(toTitle)

    private lazy val letters = (0x80 until CasedPlanesEnd).filter(isCased).map(Character.toString(_))

    private def mapping(change: String => String): Literal =
      of(letters.map(letter => letter -> change(letter)).filter { case (letter, changed) => letter != changed })
  }

  private object IcuCases extends LetterCases {
    override protected def isCased(code: Int): Boolean = UCharacter.hasBinaryProperty(code, UProperty.CASED)
    override protected def toUpper(letter: String): String = UCharacter.toUpperCase(Locale.ROOT, letter)
    override protected def toLower(letter: String): String = UCharacter.toLowerCase(Locale.ROOT, letter)
    override protected def toTitle(letter: String): String = {
      val full = UCharacter.toTitleCase(Locale.ROOT, letter, null)
      if (full.codePoints.count > 1) full else Character.toString(UCharacter.toTitleCase(letter.codePointAt(0)))
    }
  }

  private object JvmCases extends LetterCases {
    override protected def isCased(code: Int): Boolean =
      Character.isLowerCase(code) || Character.isUpperCase(code) || Character.isTitleCase(code)
    override protected def toUpper(letter: String): String = letter.toUpperCase(Locale.ROOT)
    override protected def toLower(letter: String): String = letter.toLowerCase(Locale.ROOT)
    override protected def toTitle(letter: String): String = {
      val lowered = toLower(letter)
      lowered.tail.prepended(Character.toTitleCase(lowered.head))
    }
  }

  /** Spark changes case in the JVM's default locale. */
  def casesAreUsual: Boolean = !SpecialLanguages(Locale.getDefault.getLanguage)

  def cases: LetterCases = if (SQLConf.get.getConf(SQLConf.ICU_CASE_MAPPINGS_ENABLED)) IcuCases else JvmCases

  /** Capitals become the character 1, small letters 2 and digits 3. */
  lazy val classes: Literal = {
    val types = Seq(Character.UPPERCASE_LETTER, Character.LOWERCASE_LETTER, Character.DECIMAL_DIGIT_NUMBER)
    spell(types.zipWithIndex.flatMap { case (wanted, i) =>
      runsOf((0 to Char.MaxValue.toInt).filter(Character.getType(_) == wanted)).flatMap(_.numbers(0, Seq(i + 1)))
    })
  }

  /** From single characters to their targets. Those that move by the same distance can share a run. */
  def of(pairs: Seq[(String, String)]): Literal = {
    val targets = pairs.map { case (from, to) => from.codePointAt(0) -> to.codePoints.toArray.toSeq }.toMap
    val alike = targets.keys.toSeq.groupBy(code => (targets(code).headOption.map(_ - code), targets(code).drop(1)))
    val runs = alike.values.toSeq.flatMap(codes => runsOf(codes.sorted)).sortBy(_.first)
    spell(runs.flatMap(run => run.numbers(run.stride, targets(run.first))))
  }

  final private case class Run(first: Int, last: Int, stride: Int) {
    def numbers(step: Int, target: Seq[Int]): Seq[Int] = Seq(first, last, stride, step, target.length) ++ target
  }

  /** Many alphabets have their capitals and small letters in turn. */
  private def runsOf(codes: Seq[Int]): List[Run] = codes.foldLeft(List.empty[Run]) {
    case (run :: done, code) if code == run.last + run.stride => run.copy(last = code) :: done
    case (run :: done, code) if code == run.first + 2 => Run(run.first, code, 2) :: done
    case (done, code) => Run(code, code, 1) :: done
  }

  private def spell(numbers: Seq[Int]): Literal = Literal(new String(numbers.toArray, 0, numbers.length))
}
