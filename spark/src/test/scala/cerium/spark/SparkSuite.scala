package cerium.spark

import java.nio.file.{Files, Path, Paths}

import org.apache.commons.io.FileUtils
import org.apache.spark.SparkConf
import org.apache.spark.sql.classic.SparkSession
import org.scalatest.BeforeAndAfterAll
import org.scalatest.funsuite.AnyFunSuite

/** A suite with a small local Spark session of its own, without Cerium. */
trait SparkSuite extends AnyFunSuite with BeforeAndAfterAll {

  /** The repository's root. */
  protected val root: Path = Paths.get(sys.props("cerium.root"))

  private var started = false
  private lazy val scratch: Path = Files.createTempDirectory("cerium-test")

  /** Override this to change what cannot be set per query: the master, memory sizes. */
  protected def sparkConf: SparkConf = new SparkConf()
    .setMaster("local[2]")
    .setAppName(suiteName)
    .set("spark.ui.enabled", "false")
    .set("spark.sql.session.timeZone", "UTC")
    .set("spark.sql.shuffle.partitions", "4")
    .set("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString)

  protected lazy val spark: SparkSession = {
    started = true
    SparkSession.builder().config(sparkConf).getOrCreate()
  }

  /** A new, empty folder that lasts until the suite ends. */
  protected def tempDir(): Path = Files.createTempDirectory(scratch, "dir")

  /** A path under `$CERIUM_SHARED`. The test is cancelled if nothing is there. */
  protected def sharedPath(relative: String): Path =
    sys.env.get("CERIUM_SHARED").map(Paths.get(_, relative)).filter(Files.exists(_)).getOrElse {
      cancel(s"CERIUM_SHARED does not name a folder that holds $relative")
    }

  protected def withConf[T](settings: (String, String)*)(body: => T): T = {
    val before = spark.conf.getAll
    settings.foreach { case (key, value) => spark.conf.set(key, value) }
    try body
    finally settings.foreach { case (key, _) => before.get(key).fold(spark.conf.unset(key))(spark.conf.set(key, _)) }
  }

  override protected def afterAll(): Unit =
    try if (started) spark.stop()
    finally FileUtils.deleteDirectory(scratch.toFile)
}
