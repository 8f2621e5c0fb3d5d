package org.apache.spark.sql.cerium

import scala.util.hashing.MurmurHash3

import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.internal.SQLConf

/** What a test has the engine pretend to lack, in order to try mixtures with Spark's operators and with the bridge. */
object Withheld {
  def byName(node: TreeNode[_]): Boolean =
    SQLConf.get.getConf(Settings.WithheldClasses).contains(node.getClass.getSimpleName)

  /** One operator in three. Each is asked about several times as its stage is planned, and always gets the same answer. */
  def byChance(plan: SparkPlan): Boolean = plan.conf.getConf(Settings.WithholdingSeed).exists { seed =>
    MurmurHash3.orderedHash(plan.getClass.getName +: plan.output.map(_.name), seed) % 3 == 0
  }
}
