package org.apache.spark.sql.cerium

import org.json4s.{JArray, JObject, JValue}

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/** Each row once for each projection, as grouping sets, several DISTINCTs and UNPIVOT need. */
final case class CeriumExpandExec(projections: Seq[Seq[Expression]], output: Seq[Attribute], child: SparkPlan)
    extends CeriumExec
    with UnaryExecNode {
  override protected def holdsRows: Boolean = false
  override def producedAttributes: AttributeSet = outputSet -- child.outputSet

  override def translate(context: PlanContext): Either[Fallback, JValue] = for {
    input <- context.input(child)
    schema <- Types.schema(output)
    _ <- Fallback.when(
      projections.isEmpty || projections.exists(_.map(_.dataType) != output.map(_.dataType)),
      "its projections differ in type")
    lists <- Fallback.traverse(projections)(Nodes.expressions(_, child.output, context))
  } yield context.node(
    "expand",
    "input" -> input,
    "schema" -> schema,
    "projections" -> JArray(lists.map(exprs => JObject("exprs" -> exprs))))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
