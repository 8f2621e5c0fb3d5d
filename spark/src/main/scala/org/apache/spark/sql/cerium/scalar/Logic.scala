package org.apache.spark.sql.cerium.scalar

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.cerium.Types

/** Comparisons, connectives and conditionals. */
private object Logic extends Family {
  plain[Not]("not")
  plain[IsNull]("is_null", AnyType)
  plain[IsNotNull]("is_not_null", AnyType)
  plain[IsNaN]("is_nan")
  plain[EqualTo]("equal", Ordered)
  plain[EqualNullSafe]("null_safe_equal", Ordered)
  plain[LessThan]("less", Ordered)
  plain[LessThanOrEqual]("less_equal", Ordered)
  plain[GreaterThan]("greater", Ordered)
  plain[GreaterThanOrEqual]("greater_equal", Ordered)
  plain[If]("case", AnyType)
  plain[CaseWhen]("case", AnyType)
  plain[Coalesce]("coalesce", AnyType)
  plain[Least]("least", Ordered)
  plain[Greatest]("greatest", Ordered)
  native[And]() { case e => Call("and", operands(e, e.getClass, Nil)) }
  native[Or]() { case e => Call("or", operands(e, e.getClass, Nil)) }
  native[In](Ordered) { case In(value, list) if list.nonEmpty => in(value, list) }
  native[InSet](Ordered) {
    case InSet(value, set) if set.nonEmpty => in(value, set.toSeq.map(Literal(_, value.dataType)))
  }

  private def in(value: Expression, list: Seq[Expression]): Call =
    if (list.forall(_.isInstanceOf[Literal]) && !Types.isNested(value.dataType)) Call("in", value +: list)
    else Call("or", list.map(EqualTo(value, _)).padTo(2, Literal.FalseLiteral))

  private def operands(e: Expression, connective: Class[_], rest: List[Expression]): List[Expression] = e match {
    case BinaryOperator(left, right) if e.getClass == connective =>
      operands(left, connective, operands(right, connective, rest))
    case _ => e :: rest
  }
}
