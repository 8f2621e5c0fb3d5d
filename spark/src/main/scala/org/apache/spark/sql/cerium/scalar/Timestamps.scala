package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.{MICROS_PER_MILLIS, MICROS_PER_SECOND}
import org.apache.spark.sql.cerium.scalar.Zones.{Named, Utc}
import org.apache.spark.sql.types._

/** Timestamps from and to their fields, counts since the epoch and other zones. */
private object Timestamps extends TimeFamily {
  private val NamedZones = "Bridged for a time zone that is not a constant."

  native[Hour]() { case e => field("hour", e) }
  native[Minute]() { case e => field("minute", e) }
  native[Second]() { case e => field("second", e) }
  native[SecondWithFraction]() { case e => field("second", e) }
  native[MakeTimestamp](limits = NamedZones)(Function.unlift { e =>
    e.timezone.fold(Option(Zones.of(e)))(Named.unapply).map { zone =>
      val rest = Seq(Literal(e.failOnError), if (e.dataType == TimestampNTZType) Utc else zone)
      checked("make_timestamp", e.children.take(6) ++ rest: _*)
    }
  })

  plain[UnixSeconds]("unix_seconds")
  plain[CastTimestampNTZToLong]("unix_seconds")
  plain[UnixMillis]("unix_millis")
  plain[UnixMicros]("reinterpret")
  plain[MicrosToTimestamp]("reinterpret")
  plain[PreciseTimestampConversion]("reinterpret", WithIntervals)
  native[MillisToTimestamp]() { case e => checked("interval_multiply", Literal(MICROS_PER_MILLIS), e.child) }
  native[SecondsToTimestamp]() { case SecondsToTimestamp(seconds) =>
    seconds.dataType match {
      case _: IntegralType => checked("interval_multiply", Literal(MICROS_PER_SECOND), seconds)
      case _: DecimalType => checked("from_seconds", seconds, Literal.TrueLiteral)
      case _ => Call.declining("from_seconds", Seq(seconds), raises = false)
    }
  }

  native[FromUTCTimestamp](limits = NamedZones) { case FromUTCTimestamp(time, Named(zone)) =>
    checked("convert_zone", time, Utc, zone)
  }
  native[ToUTCTimestamp](limits = NamedZones) { case ToUTCTimestamp(time, Named(zone)) =>
    checked("convert_zone", time, zone, Utc)
  }
  native[ConvertTimezone](limits = NamedZones) { case ConvertTimezone(Named(from), Named(to), time) =>
    checked("convert_zone", time, from, to)
  }

  private def field(name: String, e: GetTimeField): Call = Call(name, Seq(e.child, Zones.of(e, e.child.dataType)))
}
