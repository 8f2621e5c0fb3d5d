package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.cerium.Types
import org.apache.spark.sql.cerium.scalar.Call.{fallible, modeOf}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

private object Casts extends Family {
  private val RareNumbers =
    "Spark's code takes numerals that are hexadecimal, have over 38 digits or use another script. It also gives the " +
      "digits of a double below 1e-15 or above 2^53, and of a float above 2^24. A checked cast to INT or less is " +
      "bridged for a computed decimal of over 15 digits and 6 places, unless that is a long product or quotient."
  private val NestedText =
    "Arrays, maps and structs to strings are bridged if they hold a variant or a user-defined type, and under " +
      "spark.sql.legacy.castComplexTypesToString.enabled."

  native[Cast](AnyType, NestedText) {
    // The child may be there to raise an error.
    case Cast(child, to, _, _) if child.dataType == NullType => Call("case", Seq(IsNull(child), Literal(null, to)))
    case e if keepsValues(e.child.dataType, e.dataType) => Call.of(e.child)
    case e @ Cast(child, StringType, _, _) if Types.isNested(child.dataType) && writesLeaves(child.dataType) =>
      Call("cast", Seq(e.copy(dataType = withTextLeaves(child.dataType))))
  }
  native[Cast](limits = RareNumbers)(Function.unlift(flat))
  native[ToPrettyString](AnyType, s"$NestedText So is any value under spark.sql.binaryOutputStyle.") {
    case ToPrettyString(child, zone)
        if writesLeaves(child.dataType) && SQLConf.get.getConf(SQLConf.BINARY_OUTPUT_STYLE).isEmpty =>
      Call("show", Seq(Cast(child, withTextLeaves(child.dataType), zone, EvalMode.ANSI)))
  }

  private def flat(e: Cast): Option[Call] = {
    def numeric = fallible("cast", e, e.evalMode, Numbers.castCanFault(e.child.dataType, e.dataType))
    def declining = fallible("cast", e, e.evalMode).copy(declines = true)
    def formatting = Call("cast", e.children, modeOf(e.ansiEnabled)) // The mode picks how small decimals are written.
    Some((e.child.dataType, e.dataType)).collect {
      case (StringType, BinaryType) | (BinaryType, StringType) | (_: IntegralType, BinaryType) =>
        Call("cast", e.children)
      case (StringType, BooleanType | _: IntegralType) if e.evalMode != EvalMode.ANSI => fallible("cast", e, e.evalMode)
      case (StringType, BooleanType | _: NumericType) => declining
      case (FloatType | DoubleType, StringType) => Call.declining("cast", e.children, raises = false)
      case (BooleanType | _: NumericType, StringType) => formatting
      case (DateType, StringType) if SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY => formatting
      case (FloatType | DoubleType, to: DecimalType) =>
        numeric.copy(declines = to.precision - to.scale > 15 || to.scale > Numbers.CertainPlaces)
      case (BooleanType | _: NumericType, BooleanType | _: NumericType) if !mayGoByDouble(e) => numeric
      case (_: DecimalType, _: IntegralType) if isHeldAsInRows(e.child) => declining
    }
  }

  /** Spark checks a decimal that it holds as a BigDecimal by way of a double, which can round a long fraction up. */
  private def mayGoByDouble(e: Cast): Boolean = (e.child.dataType, e.dataType) match {
    case (from: DecimalType, ByteType | ShortType | IntegerType) =>
      e.ansiEnabled && from.precision > 15 && from.scale > 6
    case _ => false
  }

  /** Spark's code reads a declined decimal from a row, and so holds it as a BigDecimal just if its type is long. */
  private def isHeldAsInRows(decimal: Expression): Boolean = decimal match {
    case _: Attribute => true
    case _: Multiply | _: Divide => DecimalType.isByteArrayDecimalType(decimal.dataType)
    case _ => false
  }

  private def keepsValues(from: DataType, to: DataType): Boolean = (from, to) match {
    case (_: StringType, text: StringType) => StringHelper.isPlainString(text)
    case _ => DataType.equalsStructurally(from, to, ignoreNullability = true)
  }

  /** Whether the text of a value is made of what casting each flat part of it would give. */
  private def writesLeaves(dataType: DataType): Boolean =
    !SQLConf.get.getConf(SQLConf.LEGACY_COMPLEX_TYPES_TO_STRING) &&
      !dataType.existsRecursively(part => part.isInstanceOf[VariantType] || part.isInstanceOf[UserDefinedType[_]])

  private def withTextLeaves(dataType: DataType): DataType = dataType match {
    case array: ArrayType => array.copy(withTextLeaves(array.elementType))
    case map: MapType => map.copy(withTextLeaves(map.keyType), withTextLeaves(map.valueType))
    case StructType(fields) => StructType(fields.map(field => field.copy(dataType = withTextLeaves(field.dataType))))
    case _: StringType | BinaryType => dataType
    case _ => StringType
  }
}
