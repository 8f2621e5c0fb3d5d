package org.apache.spark.sql.cerium

import org.json4s.{JArray, JField, JLong, JObject, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.execution

/** Catalyst's expressions as plans spell them. [[Functions]] lists the calls. */
object Expressions {

  /** The engine's limit on nested calls. */
  private val MaxDepth = 200

  def translate(e: Expression, input: Seq[Attribute], context: PlanContext): Either[Fallback, JValue] = {
    def walk(e: Expression, depth: Int): Either[Fallback, JValue] = e match {
      case Transparent(child) => walk(child, depth)
      case column: Attribute =>
        val position = input.indexWhere(_.exprId == column.exprId)
        for {
          _ <- Fallback.when(position < 0, s"$column is not in the input")
          _ <- Types.translate(column.dataType)
        } yield JObject("column" -> JLong(position))
      case Literal(value, dataType) => typed(e)(List("literal" -> Literals.translate(value, dataType)))
      case _ if isParameter(e) => typed(e)(List("param" -> JLong(context.parameter(e))))
      case _ =>
        for {
          _ <- Fallback.when(depth + 1 >= MaxDepth, s"an expression is nested more than $MaxDepth deep")
          call <- Functions.callFor(e).toRight(Fallback(s"${describe(e)} is not supported"))
          args <- Fallback.traverse(call.args)(walk(_, depth + 1))
          operands <- if (call.checksSum) checkSum(e, call.args.head, args) else Right(args)
          json <- typed(e)(callFields(e, call.name, call.mode, operands))
        } yield json
    }

    def callFields(e: Expression, name: String, mode: EvalMode.Value, args: List[JValue]): List[JField] =
      List("call" -> JString(name), "args" -> JArray(args)) ++ (mode match {
        case EvalMode.ANSI => List("mode" -> JString("ansi"), "id" -> JLong(context.expressionId(e)))
        case EvalMode.TRY => List("mode" -> JString("try"))
        case _ => Nil
      })

    def checkSum(e: Expression, sum: Expression, args: List[JValue]): Either[Fallback, List[JValue]] =
      typed(sum)(callFields(e, "check_sum", EvalMode.ANSI, args.take(1))).map(_ :: args.tail)

    walk(e, 0)
  }

  /** Whether some row could make `e` raise an error. True of whatever the engine does not implement. */
  def canFail(e: Expression): Boolean = e match {
    case Transparent(child) => canFail(child)
    case _: Attribute | _: Literal => false
    case _ if isParameter(e) => false
    case _ if Types.translate(e.dataType).isLeft => true
    case _ => Functions.callFor(e).forall(call => call.raises || call.args.exists(canFail))
  }

  /** Nodes that only tell the planner something about their child. */
  private object Transparent {
    def unapply(e: Expression): Option[Expression] = e match {
      case _: Alias | _: TaggingExpression | _: DynamicPruningExpression => Some(e.children.head)
      case cast: Cast if cast.child.dataType == cast.dataType => Some(cast.child)
      case _ => None
    }
  }

  /** Spark merges similar subqueries into one that returns a struct. */
  private def isParameter(e: Expression): Boolean = e match {
    case _: execution.ScalarSubquery => true
    case field: GetStructField => isParameter(field.child)
    case _ => false
  }

  private def typed(e: Expression)(fields: => List[JField]): Either[Fallback, JValue] =
    Types.translate(e.dataType).map(dataType => JObject(fields :+ ("type" -> dataType)))

  private def describe(e: Expression): String = e match {
    case cast: Cast => s"cast from ${cast.child.dataType.sql} to ${cast.dataType.sql}"
    case _ => e.children.map(_.dataType.sql).distinct.mkString(s"${e.prettyName}(", ", ", ")")
  }
}
