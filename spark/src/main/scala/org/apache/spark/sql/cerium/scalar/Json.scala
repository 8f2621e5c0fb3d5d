package org.apache.spark.sql.cerium.scalar

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.json.{JsonExpressionUtils, StructsToJsonEvaluator}
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.cerium.JsonTupleRows
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

private object Json extends Family {
  private val Lenient =
    "Spark's code takes JSON with single quotes, `NaN`, invalid UTF-8 or lone surrogates, reals of extreme size, " +
      "over 64 levels or over 16 MiB."

  private val Plain: DataType => Boolean = leaves(_).forall(Basic)

  native[GetJsonObject](limits = s"$Lenient So it does a path with spaces outside its names.") { case e =>
    Call.declining("get_json_object", e.children, raises = !isSafePath(e.path))
  }
  method(classOf[JsonExpressionUtils], "lengthOfJsonArray", limits = Lenient) { case e: StaticInvoke =>
    Call.declining("json_array_length", e.arguments, raises = false)
  }
  method(classOf[JsonExpressionUtils], "jsonObjectKeys", Plain, Lenient) { case e: StaticInvoke =>
    Call.declining("json_object_keys", e.arguments, raises = false)
  }
  native[JsonTupleRows](Plain, s"$Lenient Bridged unless the names are constants.") {
    case JsonTupleRows(json +: keys) if keys.forall(isName) =>
      if (json.nullable) Call("coalesce", Seq(JsonTupleRows(Coalesce(Seq(json, Literal(""))) +: keys)))
      else Call.declining("json_tuple", json +: keys, raises = false)
  }

  native[JsonToStructs](
    Plain,
    s"$Lenient So it does repeated fields, wrong types in arrays and maps, times that a cast rejects, and damage inside a field. " +
      "Bridged with options other than `mode`, and for a schema with binary, interval, variant or corrupt-record fields."
  ) {
    case e if isReadable(e.dataType) && hasOnly(e.options, "mode", "permissive", "failfast") =>
      val failsFast = e.options.values.exists(_.equalsIgnoreCase("failfast"))
      val args = Seq(e.child, Literal(failsFast), Zones.of(e)) ++ names(e.dataType)
      Call.declining("from_json", args, raises = failsFast || parts(e.dataType).exists(_.isInstanceOf[DatetimeType]))
  }

  method(
    classOf[StructsToJsonEvaluator],
    "evaluate",
    Plain,
    "Bridged with options other than `ignoreNullFields`, for binary, interval and variant values, and for map keys " +
      "other than strings and integers. Spark's code takes invalid UTF-8, years outside 1 to 9999 and offsets with seconds."
  ) {
    case Invoke(Literal(StructsToJsonEvaluator(options, schema, Some(zone)), _), _, _, Seq(value), _, _, _, _)
        if isWritable(schema) && hasOnly(options, "ignorenullfields", "true", "false") =>
      val skipsNulls = options.values.headOption.fold(SQLConf.get.jsonGeneratorIgnoreNullFields)(_.toBoolean)
      val args = Seq(value, Literal(skipsNulls), Zones.literal(DateTimeUtils.getZoneId(zone))) ++ names(schema)
      Call.declining("to_json", args, raises = parts(schema).exists(_.isInstanceOf[DatetimeType]))
  }

  /** Spark fails on an index that overflows. */
  private def isSafePath(path: Expression): Boolean = path match {
    case Literal(text: UTF8String, _) => text.toString.count(_.isDigit) <= Decimal.MAX_LONG_DIGITS
    case _ => false
  }

  private def isName(key: Expression): Boolean = key match {
    case Literal(text: UTF8String, _) => text.isValid
    case _ => false
  }

  private def hasOnly(options: Map[String, String], key: String, values: String*): Boolean =
    options.size <= 1 && options.forall { case (name, value) =>
      name.equalsIgnoreCase(key) && value != null && values.contains(value.toLowerCase(Locale.ROOT))
    }

  private def isReadable(schema: DataType): Boolean = {
    val conf = SQLConf.get
    conf.jsonEnablePartialResults && !conf.getConf(SQLConf.LEGACY_ALLOW_EMPTY_STRING_IN_JSON) &&
    parts(schema).forall {
      case struct: StructType =>
        struct.names.distinct.length == struct.length && !struct.names.contains(conf.columnNameOfCorruptRecord)
      case map: MapType => map.keyType == StringType
      case other => other != NullType
    } && isCommon(schema)
  }

  private def isWritable(schema: DataType): Boolean = isCommon(schema) && parts(schema).forall {
    case map: MapType => map.keyType == StringType || map.keyType.isInstanceOf[IntegralType]
    case _ => true
  }

  private def isCommon(schema: DataType): Boolean = parts(schema).forall {
    case struct: StructType => struct.forall(_.getExistenceDefaultValue().isEmpty)
    case _: DatetimeType => SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY
    case other => other != BinaryType
  }

  /** The names of all fields, each before those inside it. */
  private def names(dataType: DataType): Seq[Literal] = dataType match {
    case struct: StructType => struct.flatMap(field => Literal(field.name) +: names(field.dataType))
    case _ => children(dataType).flatMap(names)
  }

  private def children(dataType: DataType): Seq[DataType] = dataType match {
    case struct: StructType => struct.map(_.dataType)
    case MapType(key, value, _) => Seq(key, value)
    case ArrayType(element, _) => Seq(element)
    case _ => Nil
  }

  private def parts(dataType: DataType): Seq[DataType] = dataType +: children(dataType).flatMap(parts)

  private def leaves(dataType: DataType): Seq[DataType] = parts(dataType).filter(children(_).isEmpty)
}
