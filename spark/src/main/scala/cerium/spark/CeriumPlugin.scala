package cerium.spark

import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, SparkPlugin}
import org.apache.spark.sql.cerium.{CeriumDriverPlugin, CeriumExecutorPlugin}

/** The class that `spark.plugins` names. Whatever needs Spark's private API is in `org.apache.spark.sql.cerium`. */
final class CeriumPlugin extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new CeriumDriverPlugin
  override def executorPlugin(): ExecutorPlugin = new CeriumExecutorPlugin
}
