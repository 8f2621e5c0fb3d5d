package org.apache.spark.sql.cerium.scalar

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.cerium.scalar.Call.declining
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.CalendarInterval

private object Arrays extends Family {
  private val LongArrays = "Spark's code makes arrays of more than 2^28 elements."

  /** A constant position up to here cannot make `array_insert` fail. */
  private val NearPosition = 1000

  plain[CreateArray]("array", AnyType)
  plain[Flatten]("flatten", AnyType)
  native[Concat](AnyType) { case e if isArray(e) => Call("array_concat", e.children) }
  native[Reverse](AnyType) { case e if isArray(e) => Call("array_reverse", e.children) }
  native[ArraysZip](AnyType) { case e if e.children.nonEmpty => Call("arrays_zip", e.children) }
  native[Slice](AnyType) { case e =>
    failingUnless(isLiteral(e.start)(_ != 0) && isLiteral(e.length)(_ >= 0), "slice", e.children)
  }
  native[ArrayInsert](AnyType, LongArrays) { case e =>
    val isSafe = isLiteral(e.posExpr)(position => position != 0 && position.abs <= NearPosition)
    failingUnless(isSafe, "array_insert", e.children :+ Literal(e.legacyNegativeIndex))
  }
  native[ArrayRepeat](AnyType, LongArrays) { case e => declining("array_repeat", e.children, raises = true) }
  native[Sequence](
    AnyType,
    s"Bridged for timestamps, and for dates unless the step is constant whole days. $LongArrays") {
    case e if e.start.dataType.isInstanceOf[IntegralType] || (e.start.dataType == DateType && e.stepOpt.isEmpty) =>
      declining("sequence", e.children, raises = true)
    case Sequence(start, stop, Some(WholeDays(days)), _) if start.dataType == DateType =>
      declining("sequence", Seq(start, stop, Literal(days)), raises = true)
  }

  native[Size](AnyType) {
    case Size(list, true) => Call("coalesce", Seq(Size(list, legacySizeOfNull = false), Literal(-1)))
    case Size(list, _) => Call("size", Seq(list))
  }
  native[GetArrayItem](AnyType) { case e => failingUnless(!e.failOnError, "get", e.children :+ Literal(e.failOnError)) }
  native[ElementAt](AnyType) {
    case e @ ElementAt(array, index, None, strict) if isArray(array) =>
      val isSafe = !strict && isLiteral(index)(i => i != 0 && i != Int.MinValue)
      failingUnless(isSafe, "element_at", e.children :+ Literal(strict))
  }

  plain[ArrayContains]("array_contains", Ordered)
  plain[ArrayPosition]("array_position", Ordered)
  plain[ArrayRemove]("array_remove", Ordered)
  plain[ArrayMin]("array_min", Ordered)
  plain[ArrayMax]("array_max", Ordered)

  setOperation[ArrayDistinct]("array_distinct")
  setOperation[ArrayUnion]("array_union")
  setOperation[ArrayIntersect]("array_intersect")
  setOperation[ArrayExcept]("array_except")
  setOperation[ArraysOverlap]("arrays_overlap")

  native[SortArray](Ordered, "Spark's code sorts some arrays that hold NaN or -0.0.") {
    case SortArray(array, Literal(ascending: Boolean, _)) =>
      // Java sorts these as primitives, which puts -0.0 first and does not keep the order of NaNs.
      val asPrimitives = ascending && Seq(FloatType, DoubleType).exists(ArrayType(_, false) == array.dataType)
      sort(array, descending = !ascending, nullsFirst = ascending, declinesOddFloats = asPrimitives)
  }
  native[ArraySort](Ordered, "Bridged with a comparator.") {
    case ArraySort(array, LambdaFunction(body, Seq(a, b), _), _) if isDefaultComparator(body, a, b) => sort(array)
  }

  native[ArrayJoin](AnyType) {
    // Spark's generated code gives null for every row if only the replacement is nullable.
    case ArrayJoin(array, separator, replacement)
        if array.nullable || separator.nullable || !replacement.exists(_.nullable) =>
      Call("array_join", replacement.toSeq ++ Seq(array, separator))
  }

  def sort(
      list: Expression,
      descending: Boolean = false,
      nullsFirst: Boolean = false,
      declinesOddFloats: Boolean = false): Call =
    Call("sort", list +: Seq(descending, nullsFirst, declinesOddFloats).map(Literal(_)), declines = declinesOddFloats)

  /** Spark's sets would compare the floats of a user-defined type in another way than plain ones. */
  private def setOperation[E <: Expression: ClassTag](name: String): Unit = native[E](Ordered) {
    case e if !e.children.head.dataType.asInstanceOf[ArrayType].elementType.isInstanceOf[UserDefinedType[_]] =>
      Call(name, e.children)
  }

  private def failingUnless(isSafe: Boolean, name: String, args: Seq[Expression]): Call =
    if (isSafe) Call(name, args) else declining(name, args, raises = true)

  private def isArray(e: Expression): Boolean = e.dataType.isInstanceOf[ArrayType]

  private def isLiteral(e: Expression)(test: Long => Boolean): Boolean = e match {
    case Literal(value: Int, _) => test(value.toLong)
    case _ => false
  }

  /** The optimiser drops the tests for null if there can be none. */
  private def isDefaultComparator(body: Expression, a: Expression, b: Expression): Boolean =
    body == ArraySort.comparator(a, b) ||
      (!a.nullable && body == If(LessThan(a, b), Literal(-1), If(GreaterThan(a, b), Literal(1), Literal(0))))

  private object WholeDays {
    def unapply(step: Expression): Option[Int] = Some(step)
      .collect {
        case Literal(micros: Long, _: DayTimeIntervalType) if micros % MICROS_PER_DAY == 0 =>
          (micros / MICROS_PER_DAY).toInt
        case Literal(interval: CalendarInterval, _) if interval.months == 0 && interval.microseconds == 0 =>
          interval.days
      }
      .filter(_ != 0)
  }
}
