package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions.{Cast, Literal}
import org.apache.spark.sql.cerium.scalar.Call.{fallible, modeOf}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

private object Casts extends Family {
  native[Cast](AnyType) { case e if e.child.dataType == NullType => Call("coalesce", Seq(Literal(null, e.dataType))) }
  native[Cast]() {
    case e if e.dataType == StringType && isFormatted(e.child.dataType) =>
      Call("cast", e.children, modeOf(e.ansiEnabled)) // The mode picks how small decimals are written.
    case e if Numbers.castsExactly(e) =>
      fallible("cast", e, e.evalMode, Numbers.castCanFault(e.child.dataType, e.dataType))
  }

  private def isFormatted(dataType: DataType): Boolean = dataType match {
    case BooleanType | _: IntegralType | _: DecimalType => true
    case DateType => SQLConf.get.legacyTimeParserPolicy != LegacyBehaviorPolicy.LEGACY // Else dates may be Julian.
    case _ => false
  }
}
