package org.apache.spark.sql.cerium.scalar

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._

/** `sin`, `cos`, `tan` and their reciprocals are missing because the JVM has its own code for them on each processor. */
private object Mathematics extends Family {
  plain[Sqrt]("sqrt")
  plain[Log]("ln")
  plain[Logarithm]("log")
  plain[Log2]("log2")
  plain[Log10]("log10")
  plain[Log1p]("log1p")
  plain[Exp]("exp")
  plain[Expm1]("expm1")
  native[Pow](limits = "Spark's code takes exponents beyond 2^31.") { case e =>
    Call.declining("pow", e.children, raises = false)
  }
  plain[Hypot]("hypot")
  plain[Asin]("asin")
  plain[Acos]("acos")
  plain[Atan]("atan")
  plain[Atan2]("atan2")
  plain[Asinh]("asinh")
  plain[Acosh]("acosh")
  plain[Atanh]("atanh")
  strictBeforeJava24[Cbrt]("cbrt")
  strictBeforeJava24[Sinh]("sinh")
  strictBeforeJava24[Cosh]("cosh")
  strictBeforeJava24[Tanh]("tanh")
  native[ToDegrees]() { case e => Call("multiply", Seq(e.child, Literal(math.toDegrees(1)))) }
  native[ToRadians]() { case e => Call("multiply", Seq(e.child, Literal(math.toRadians(1)))) }
  native[Pi]() { case _ => Call.of(Literal(math.Pi)) }
  native[EulerNumber]() { case _ => Call.of(Literal(math.E)) }

  plain[Rint]("rint")
  plain[Signum]("signum")
  plain[Factorial]("factorial")
  plain[WidthBucket]("width_bucket")
  native[NaNvl]() { case NaNvl(value, otherwise) => Call("case", Seq(IsNaN(value), otherwise, value)) }
  plain[BitwiseCount]("bit_count")
  native[BitwiseGet]() { case e => Call.declining("bit_get", e.children, raises = true) }

  /** Later JVMs have code of their own for these too. */
  private def strictBeforeJava24[E <: Expression: ClassTag](name: String): Unit =
    native[E](limits = "Bridged on Java 24 and later.") {
      case e if Runtime.version.feature < 24 => Call(name, e.children)
    }
}
