package org.apache.spark.sql.cerium

import scala.collection.mutable

import org.json4s.{JArray, JBool, JField, JInt, JObject, JString, JValue}

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.types.BooleanType

/** Composes the functions of one window node from the engine's ranks, and from accumulators over frames. */
final private[cerium] class WindowFunctions(order: Seq[SortOrder]) {
  private val ranks = mutable.ArrayBuffer.empty[(JValue, Attribute)]
  private val frames = mutable.LinkedHashMap.empty[SpecifiedWindowFrame, Accumulators]

  /** What the node adds to its input. */
  def columns: Seq[Attribute] = ranks.toSeq.map(_._2) ++ frames.values.flatMap(_.columns)

  /** The same value, from [[columns]] and the input. */
  def compose(e: Expression): Either[Fallback, Expression] = e match {
    case WindowExpression(function, WindowSpecDefinition(_, _, frame: SpecifiedWindowFrame)) => call(function, frame)
    case _ => Fallback.traverse(e.children)(compose).map(e.withNewChildren)
  }

  def translate(input: Seq[Attribute], context: PlanContext): Either[Fallback, Seq[JField]] =
    Fallback
      .traverse(frames.toSeq) { case (frame, accumulators) =>
        for {
          _ <- argumentsAreSafe(accumulators.args)
          edges <- WindowFrames.translate(frame, order, input, context)
          calls <- accumulators.translate(input, context)
        } yield JObject(edges :+ ("accumulators" -> calls))
      }
      .map(translated => Seq("ranks" -> JArray(ranks.toList.map(_._1)), "frames" -> JArray(translated)))

  private def call(function: Expression, frame: SpecifiedWindowFrame): Either[Fallback, Expression] = function match {
    case call: AggregateExpression => aggregate(call, frame)
    case shift: FrameLessOffsetWindowFunction => lagOrLead(shift)
    case NthValue(value, IntegerLiteral(nth), ignoreNulls) =>
      Right(pick("first", value, nth, ignoreNulls, frame, function).head)
    case NTile(IntegerLiteral(buckets)) => Right(rank(function, "ntile", "buckets" -> JInt(buckets)))
    case _ => WindowFunctions.rankName(function, order).map(rank(function, _))
  }

  private def rank(function: Expression, name: String, options: JField*): Attribute = {
    ranks += JObject("function" -> JString(name) :: options.toList) -> AttributeReference(name, function.dataType)()
    ranks.last._2
  }

  private def over(frame: SpecifiedWindowFrame): Accumulators = frames.getOrElseUpdate(frame, new Accumulators)

  /** Spark keeps a window's buffers in objects, where a decimal total may outgrow its type for a while. */
  private def aggregate(call: AggregateExpression, frame: SpecifiedWindowFrame): Either[Fallback, Expression] =
    AggregateBuffers.compose(new AggregateStep(over(frame), call, None, true, DecimalTotals.Evaluated)).map(_.head)

  /** A frame of the one row; or, to skip nulls, of all the rows on that side. */
  private def lagOrLead(shift: FrameLessOffsetWindowFunction): Either[Fallback, Expression] = {
    def from(function: String, nth: Int, ignoreNulls: Boolean, lower: Expression, upper: Expression) =
      Right(pick(function, shift.input, nth, ignoreNulls, SpecifiedWindowFrame(RowFrame, lower, upper), shift))
    val picked: Either[Fallback, Seq[Attribute]] = shift.offset match {
      case IntegerLiteral(offset) if offset != Int.MinValue =>
        if (!shift.ignoreNulls || offset == 0) from("first", 1, ignoreNulls = false, shift.offset, shift.offset)
        else if (offset > 0) from("first", offset, ignoreNulls = true, Literal(1), UnboundedFollowing)
        else from("last", -offset, ignoreNulls = true, UnboundedPreceding, Literal(-1))
      case other => Left(Fallback(s"the offset ${other.sql} is not supported"))
    }
    shift.default match {
      case Literal(null, _) => picked.map(_.head)
      case default =>
        argumentsAreSafe(Seq(default)).flatMap(_ => picked).map(found => If(found(1), found.head, default))
    }
  }

  private def pick(
      function: String,
      value: Expression,
      nth: Int,
      ignoreNulls: Boolean,
      frame: SpecifiedWindowFrame,
      owner: Expression): Seq[Attribute] = {
    val options = List("nth" -> JInt(nth), "ignore_nulls" -> JBool(ignoreNulls))
    over(frame).add(Accumulator(function, Seq(value.dataType, BooleanType), Seq(value), options = options), owner)
  }

  /** Seldom refused: Spark computes all but the plainest arguments in a projection below the window. */
  private def argumentsAreSafe(args: Seq[Expression]): Either[Fallback, Unit] = Fallback.when(
    args.exists(Expressions.canFail),
    "an argument is unsupported or can fail, and Spark evaluates it only for the rows in a frame")
}

private[cerium] object WindowFunctions {

  /** Spark's ranks find peers by their own copies of the order keys. */
  def rankName(function: Expression, order: Seq[SortOrder]): Either[Fallback, String] = function match {
    case rank: RankLike if rank.children.map(_.canonicalized) != order.map(_.child.canonicalized) =>
      Left(Fallback(s"${rank.prettyName} compares other keys than those of its window"))
    case _: RowNumber | _: RankLike | _: CumeDist => Right(function.prettyName)
    case _ => Left(Fallback(s"window function ${function.prettyName} is not supported"))
  }
}
