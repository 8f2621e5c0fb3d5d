package org.apache.spark.sql.cerium.scalar

import java.nio.{ByteBuffer, ByteOrder}
import java.time.{Instant, ZoneId, ZoneOffset}
import java.time.zone.ZoneOffsetTransitionRule
import java.time.zone.ZoneOffsetTransitionRule.TimeDefinition

import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, TimeZoneAwareExpression}
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.types.DataType
import org.apache.spark.unsafe.types.UTF8String

/** Time zones as the engine's functions take them: this JVM's rules, in the bytes that docs/plans.md describes. */
private object Zones {
  private val encoded = TrieMap.empty[ZoneId, Array[Byte]]

  def Utc: Literal = literal(ZoneOffset.UTC)

  def of(e: TimeZoneAwareExpression): Literal = literal(e.zoneId)

  /** A `TIMESTAMP_NTZ` is its own local time. */
  def of(e: TimeZoneAwareExpression, values: DataType): Literal = literal(e.zoneIdForType(values))

  /** A constant that names a zone which Spark knows. */
  object Named {
    def unapply(name: Expression): Option[Literal] = name match {
      case Literal(text: UTF8String, _) => Try(DateTimeUtils.getZoneId(text.toString)).toOption.map(literal)
      case _ => None
    }
  }

  def literal(zone: ZoneId): Literal = Literal(encoded.getOrElseUpdate(zone, encode(zone)))

  private def encode(zone: ZoneId): Array[Byte] = {
    val transitions = zone.getRules.getTransitions.asScala
    val rules = zone.getRules.getTransitionRules.asScala
    val firstOffset = transitions.headOption.fold(zone.getRules.getOffset(Instant.EPOCH))(_.getOffsetBefore)
    val bytes = ByteBuffer.allocate(8 + 12 * transitions.length + 11 * rules.length).order(ByteOrder.LITTLE_ENDIAN)
    bytes.putInt(firstOffset.getTotalSeconds).putShort(transitions.length.toShort).putShort(rules.length.toShort)
    for (transition <- transitions)
      bytes.putLong(transition.toEpochSecond).putInt(transition.getOffsetAfter.getTotalSeconds)
    for (rule <- rules) {
      val weekday = Option(rule.getDayOfWeek).fold(-1)(_.ordinal)
      bytes.put(Array(rule.getMonth.getValue, rule.getDayOfMonthIndicator, weekday).map(_.toByte))
      bytes.putInt(secondsFromUtcMidnight(rule)).putInt(rule.getOffsetAfter.getTotalSeconds)
    }
    bytes.array
  }

  private def secondsFromUtcMidnight(rule: ZoneOffsetTransitionRule): Int = {
    val clock = rule.getTimeDefinition match {
      case TimeDefinition.UTC => ZoneOffset.UTC
      case TimeDefinition.STANDARD => rule.getStandardOffset
      case TimeDefinition.WALL => rule.getOffsetBefore
    }
    (if (rule.isMidnightEndOfDay) 24 * 3600 else rule.getLocalTime.toSecondOfDay) - clock.getTotalSeconds
  }
}
