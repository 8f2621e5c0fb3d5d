package org.apache.spark.sql.cerium

/** Why Spark, not the engine, runs an operator. EXPLAIN prints the reason. */
final case class Fallback(reason: String)

object Fallback {

  /** Translates every item, or gives the first refusal. */
  def traverse[A, B](items: Seq[A])(translate: A => Either[Fallback, B]): Either[Fallback, List[B]] =
    items
      .foldLeft[Either[Fallback, List[B]]](Right(Nil))((done, item) => done.flatMap(d => translate(item).map(_ :: d)))
      .map(_.reverse)

  def when(refused: Boolean, reason: => String): Either[Fallback, Unit] =
    if (refused) Left(Fallback(reason)) else Right(())
}
