package org.apache.spark.sql.cerium.scalar

import scala.collection.mutable
import scala.reflect.{ClassTag, classTag}

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.cerium.Types
import org.apache.spark.sql.types.{DataType, ObjectType}

/** What an expression is known by: its class, or the method that Spark has replaced it with. */
final case class FunctionKey(owner: Class[_], method: Option[String] = None)

object FunctionKey {
  def of(e: Expression): FunctionKey = e match {
    case call: StaticInvoke => FunctionKey(call.staticObject, Some(call.functionName))
    case call: Invoke =>
      val owner = Some(call.targetObject.dataType).collect { case ObjectType(owner) => owner }
      FunctionKey(owner.getOrElse(e.getClass), Some(call.functionName))
    case _ => FunctionKey(e.getClass)
  }
}

/** One row of the registry.
 *
 *  @param limits for the manual: which calls are bridged, and which values are left to Spark's code
 *  @param takes the types that the arguments and the result may have
 */
final case class NativeFunction(
    key: FunctionKey,
    limits: String,
    takes: DataType => Boolean,
    translate: Expression => Option[Call])

/** A part of the registry. An expression may have several rows, of which the first that accepts it counts. */
abstract class Family {
  private val rows = mutable.ListBuffer.empty[NativeFunction]

  def functions: Seq[NativeFunction] = rows.toList

  protected val Basic: DataType => Boolean = Types.isBasic
  protected val Ordered: DataType => Boolean = Types.isOrdered
  protected val Hashed: DataType => Boolean = Types.isHashed

  /** For functions that only move values, or that check the types themselves. */
  protected val AnyType: DataType => Boolean = _ => true

  /** A function that takes the expression's children as they are, and never fails. */
  protected def plain[E <: Expression: ClassTag](name: String, takes: DataType => Boolean = Basic): Unit =
    native[E](takes) { case e => Call(name, e.children) }

  protected def native[E <: Expression: ClassTag](takes: DataType => Boolean = Basic, limits: String = "")(
      translate: PartialFunction[E, Call]): Unit =
    add(FunctionKey(classTag[E].runtimeClass), takes, limits, translate)

  /** For a `StaticInvoke` of a method of `owner`, or an `Invoke` of one on an instance. */
  protected def method(owner: Class[_], name: String, takes: DataType => Boolean = Basic, limits: String = "")(
      translate: PartialFunction[Expression, Call]): Unit =
    add(FunctionKey(owner, Some(name)), takes, limits, translate)

  private def add[E](
      key: FunctionKey,
      takes: DataType => Boolean,
      limits: String,
      call: PartialFunction[E, Call]): Unit =
    rows += NativeFunction(key, limits, takes, e => call.lift(e.asInstanceOf[E]))
}
