package org.apache.spark.sql.cerium

import scala.annotation.tailrec

import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ExchangeQueryStageExec}
import org.apache.spark.sql.execution.exchange.{Exchange, ReusedExchangeExec}

object Exchanges {

  /** The exchange that an operator is, or merely stands for. */
  @tailrec def behind(plan: SparkPlan): Option[Exchange] = plan match {
    case exchange: Exchange => Some(exchange)
    case reused: ReusedExchangeExec => Some(reused.child)
    case stage: ExchangeQueryStageExec => behind(stage.plan)
    case read: AQEShuffleReadExec => behind(read.child)
    case _ => None
  }

  def isNative(plan: SparkPlan): Boolean = behind(plan).exists {
    case _: CeriumShuffleExchangeExec | _: CeriumBroadcastExchangeExec => true
    case _ => false
  }

  /** Brings all the rows to one task. */
  def gather(plan: SparkPlan): SparkPlan = CeriumShuffleExchangeExec(SinglePartition, plan)
}
