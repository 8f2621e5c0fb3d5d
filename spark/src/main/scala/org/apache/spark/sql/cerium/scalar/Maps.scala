package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.cerium.Types
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, DoubleType, FloatType, MapType, StringType, StructType}
import org.apache.spark.unsafe.types.UTF8String

private object Maps extends Family {
  val FloatKeys = "Bridged for keys that are floats."
  private val OddKeys = "Spark's code makes maps that have NaN or -0.0 as a key."

  /** A regular expression that matches one text: of plain characters and escaped punctuation. */
  private val FixedPattern = """(?:[\p{ASCII}&&[^\\.$|()\[\]{}^?*+]]|\\\p{Punct})++""".r

  native[CreateMap](AnyType, FloatKeys) {
    case e if hasPlainKeys(e) =>
      val Seq(keys, values) = Seq(e.keys, e.values).map(CreateArray(_, e.useStringTypeWhenEmpty)): @unchecked
      Call.of(MapFromArrays(keys, values))
  }
  native[MapFromArrays](AnyType, OddKeys) { case e if hasOrderedKeys(e) => making("map_from_arrays", e.children) }
  native[MapFromEntries](AnyType, OddKeys) { case e if hasOrderedKeys(e) => making("map_from_entries", e.children) }
  native[MapConcat](AnyType, OddKeys) {
    case e if e.children.nonEmpty && hasOrderedKeys(e) => making("map_concat", e.children)
  }
  native[StringToMap](
    AnyType,
    "Bridged unless the separators are fixed ASCII text. Spark's code takes invalid UTF-8.") {
    case StringToMap(text, Separator(pairs), Separator(keys)) if text.dataType == StringType =>
      making("str_to_map", Seq(text, pairs, keys))
  }

  plain[MapKeys]("map_keys", AnyType)
  plain[MapValues]("map_values", AnyType)
  plain[MapEntries]("map_entries", AnyType)
  plain[MapZip]("map_zip", AnyType)
  native[GetMapValue](AnyType) { case e if hasOrderedKeys(e.child) => Call("map_value", e.children) }
  native[ElementAt](AnyType) { case e if hasOrderedKeys(e.left) => Call("map_value", e.children) }
  native[MapSort](AnyType) { case MapSort(map) if hasOrderedKeys(map) => Arrays.sort(map) }

  /** Spark's functions differ in whether they turn a key of -0.0 into 0.0, so one cannot stand for another. */
  def hasPlainKeys(map: Expression): Boolean =
    hasOrderedKeys(map) && !Seq(FloatType, DoubleType).contains(map.dataType.asInstanceOf[MapType].keyType)

  private def hasOrderedKeys(map: Expression): Boolean = map.dataType match {
    case MapType(key, _, _) => Types.isOrdered(key)
    case _ => false
  }

  private def making(name: String, args: Seq[Expression]): Call = {
    val lastWins = SQLConf.get.getConf(SQLConf.MAP_KEY_DEDUP_POLICY) == SQLConf.MapKeyDedupPolicy.LAST_WIN
    Call.declining(name, Literal(lastWins) +: args, raises = true)
  }

  private object Separator {
    def unapply(e: Expression): Option[Expression] = Some(e).collect {
      case Literal(pattern: UTF8String, _) if FixedPattern.matches(pattern.toString) =>
        Literal(pattern.toString.replaceAll("""\\(.)""", "$1"))
    }
  }
}

/** The keys of two maps, each with a struct of its values in both. Only the engine computes it. */
final case class MapZip(left: Expression, right: Expression) extends BinaryExpression with Unevaluable {
  override def dataType: DataType = {
    def typeOf(map: Expression) = map.dataType.asInstanceOf[MapType]
    val values = new StructType().add("left", typeOf(left).valueType).add("right", typeOf(right).valueType)
    MapType(typeOf(left).keyType.asNullable, values)
  }
  override protected def withNewChildrenInternal(newLeft: Expression, newRight: Expression): MapZip =
    copy(newLeft, newRight)
}
