package org.apache.spark.sql.cerium

import org.json4s.{JBool, JValue}

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.util.GenericArrayData
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.types.{ArrayType, DataType}

/** `explode` and its kin. Each row comes once for each of the generator's, as its columns `carried` and `generated`. */
final case class CeriumGenerateExec(
    generator: Generator,
    carried: Seq[Attribute],
    outer: Boolean,
    generated: Seq[Attribute],
    child: SparkPlan)
    extends CeriumExec
    with UnaryExecNode {
  override protected def holdsRows: Boolean = false
  override def output: Seq[Attribute] = carried ++ generated
  override def producedAttributes: AttributeSet = AttributeSet(generated)
  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def translate(context: PlanContext): Either[Fallback, JValue] = generator match {
    case explode: ExplodeBase => generate(Seq(explode.child), explode.position, context)
    case Inline(structs) => inline(structs, context)
    case Stack(Literal(rows: Int, _) +: values) if rows <= values.length => inline(stacked(rows, values), context)
    case JsonTuple(args) => inline(JsonTupleRows(args), context)
    case ReplicateRows(count +: values) if !outer => generate(values :+ count, position = false, context)
    case _ => Left(Fallback(s"the generator ${generator.prettyName} is not supported"))
  }

  /** The last of `columns` is the one to go through. */
  private def generate(columns: Seq[Expression], position: Boolean, context: PlanContext): Either[Fallback, JValue] =
    for {
      input <- context.input(child)
      exprs <- Bridge.projection(carried ++ columns, child.output, context)
    } yield context.node(
      "generate",
      "input" -> context.node("project", "input" -> input, "exprs" -> exprs),
      "position" -> JBool(position),
      "outer" -> JBool(outer))

  private def inline(structs: Expression, context: PlanContext): Either[Fallback, JValue] = {
    val struct = AttributeReference("struct", structs.dataType.asInstanceOf[ArrayType].elementType)()
    val fields = generated.indices.map(GetStructField(struct, _))
    generate(Seq(structs), position = false, context).flatMap(
      Nodes.project(_, carried ++ fields, carried :+ struct, context))
  }

  private def stacked(rows: Int, values: Seq[Expression]): Expression = CreateArray((0 until rows).map { row =>
    CreateNamedStruct(generated.zipWithIndex.flatMap { case (column, i) =>
      Seq(Literal(i.toString), values.lift(row * generated.length + i).getOrElse(Literal(null, column.dataType)))
    })
  })

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

/** The rows of `json_tuple` as an array, which the bridge can evaluate as it cannot a generator. */
final case class JsonTupleRows(children: Seq[Expression]) extends Expression with CodegenFallback {
  @transient private lazy val generator = JsonTuple(children)

  override def dataType: DataType = generator.dataType
  override def nullable: Boolean = false
  override def prettyName: String = generator.prettyName
  override def eval(input: InternalRow): Any = new GenericArrayData(generator.eval(input).iterator.toArray[Any])
  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): Expression = copy(newChildren)
}
