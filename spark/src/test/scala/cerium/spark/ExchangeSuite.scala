package cerium.spark

import java.io.RandomAccessFile
import java.nio.ByteBuffer

import scala.util.Using

import org.apache.spark.{SparkConf, SparkEnv}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.cerium.{CeriumShuffleExchangeExec, Fallback, Operators, SpillCipher}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec
import org.apache.spark.sql.functions.expr

/** What must hold however a shuffle is stored. */
trait ShuffleTests extends TwoTables {
  protected def partitionsOf(query: DataFrame): Seq[Seq[Long]] =
    withConf(adaptive -> "false")(query.rdd.map(_.getAs[Long]("id")).glom().collect().toSeq.map(_.toSeq.sorted))

  private def specs(plan: SparkPlan) = operators(plan).collect { case read: AQEShuffleReadExec =>
    read.partitionSpecs
  }.flatten

  test("hash partitions are Spark's") {
    val keys = Seq("k", "s", "id, v", "cast(v as decimal(9, 2))", "cast(id as decimal(30, 2))", "id / -7", "v > 9") ++
      Seq("cast(v as byte)", "cast(v as float)", "if(v > 9, double('NaN'), -0.0D)", "date_add(date '2000-01-01', v)") ++
      Seq("struct(v, s, array(k, null))")
    for (key <- keys) withClue(key) {
      def query = spark.sql(s"SELECT * FROM big DISTRIBUTE BY $key")
      assert(
        withConf("spark.cerium.requireNative" -> "true")(partitionsOf(query)) == withoutCerium(partitionsOf(query)))
    }
  }

  test("range partitions are in order and even") {
    val partitions = partitionsOf(spark.table("big").repartitionByRange(5, expr("id").desc))
    assert(partitions.reverse.flatten == (0L until bigRows))
    assert(partitions.length == 5 && partitions.forall(_.length > bigRows / 10))
    assertSameAsSpark(spark.table("big").repartitionByRange(5, expr("s"), expr("k")))
  }

  test("round-robin partitions are even, and do not depend on the order of rows") {
    val partitions = partitionsOf(spark.table("big").repartition(5))
    assert(partitions.flatten.sorted == (0L until bigRows) && partitions.forall(_.length > bigRows / 10))
    assert(partitionsOf(spark.table("big").sortWithinPartitions("s").repartition(5)) == partitions)
  }

  test("AQE coalesces partitions") {
    val plan = assertSameAsSpark("SELECT k, count(*) FROM big GROUP BY k")
    assert(specs(plan).collect { case CoalescedPartitionSpec(start, end, _) => (start, end) } == Seq((0, 4)))
  }

  test("AQE turns a join into a broadcast, and reads the other side locally") {
    val query = "SELECT * FROM (SELECT k, count(*) FROM small WHERE v * 2 < 9 GROUP BY k) JOIN big USING (k)"
    def read(settings: (String, String)*) =
      withConf(settings ++ Seq(noBroadcasts, "spark.sql.adaptive.autoBroadcastJoinThreshold" -> "10k"): _*) {
        val plan = assertSameAsSpark(query)
        assert(count(plan, "CeriumBroadcastHashJoin") == 1)
        specs(plan)
      }
    assert(
      read("spark.sql.adaptive.coalescePartitions.enabled" -> "false").exists(
        _.isInstanceOf[PartialMapperPartitionSpec]))
    assert(read().exists(_.isInstanceOf[CoalescedMapperPartitionSpec]))
  }

  test("AQE splits a large partition") {
    val plan = withConf("spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "10k") {
      assertSameAsSpark("SELECT /*+ REBALANCE(k) */ * FROM big")
    }
    assert(specs(plan).exists(_.isInstanceOf[PartialReducerPartitionSpec]))
  }

  test("a shuffle counts rows, and reports the size that Spark's would") {
    def query = spark.table("big").repartition(3, expr("k"))
    val plan = assertSameAsSpark(query)
    for (name <- Seq("numOutputRows", "shuffleRecordsWritten", "recordsRead"))
      assert(metric(plan, "CeriumShuffle", name) == bigRows)
    assert(metric(plan, "CeriumShuffle", "shuffleBytesWritten") == metric(plan, "CeriumShuffle", "localBytesRead"))
    assert(metric(plan, "CeriumShuffle", "dataSize") == metric(runOnSpark(query).plan, "ShuffleExchange", "dataSize"))
  }
}

class EncryptedShuffleSuite extends ShuffleTests {
  override protected def sparkConf: SparkConf =
    super.sparkConf.set("spark.io.encryption.enabled", "true").set("spark.memory.offHeap.size", "32m")

  test("a query can spill") {
    val plan = assertSameAsSpark("SELECT *, concat(a.s, b.s) FROM big a JOIN big b USING (v) SORT BY a.s, b.s")
    assert(metric(plan, "Cerium", "spillSize") > 0)
  }

  test("the spill cipher hides bytes, differs by file, and restores them from any offset") {
    val cipher = new SpillCipher(Array.tabulate(16)(_.toByte))
    def applied(file: Long, offset: Int, bytes: Array[Byte]) = {
      val copy = bytes.drop(offset)
      cipher(file, offset.toLong, ByteBuffer.wrap(copy))
      copy
    }
    val hidden = applied(1, 0, new Array[Byte](100))
    assert(hidden.count(_ == 0) < 5 && !hidden.sameElements(applied(2, 0, new Array[Byte](100))))
    for (offset <- Seq(0, 5, 16, 37)) assert(applied(1, offset, hidden).forall(_ == 0))
  }
}

class ExchangeSuite extends ShuffleTests {
  private def shuffleFiles(plan: SparkPlan) = {
    val id = operators(plan).collectFirst { case shuffle: CeriumShuffleExchangeExec => shuffle.shuffleId }.get
    SparkEnv.get.blockManager.diskBlockManager.getAllFiles().filter(_.getName.startsWith(s"shuffle_${id}_"))
  }

  test("a damaged or lost shuffle file is made again") {
    val damages = Seq[RandomAccessFile => Unit](file => { file.seek(200); file.writeLong(-1) }, _.setLength(100))
    for (damage <- damages) withConf(adaptive -> "false") {
      val query = spark.table("big").repartition(3, expr("k"))
      val expected = query.collect().toSet
      val data = shuffleFiles(query.queryExecution.executedPlan).filter(_.getName.endsWith(".data"))
      Using.resource(new RandomAccessFile(data.head, "rw"))(damage)
      assert(query.collect().toSet == expected)
    }
  }

  test("Spark can delete a shuffle's files") {
    val plan = withConf("spark.sql.classic.shuffleDependency.fileCleanup.enabled" -> "false") {
      assertSameAsSpark(spark.table("big").repartition(3))
    }
    assert(shuffleFiles(plan).map(_.getName.split('.')(1)).toSet == Set("data", "index", "checksum"))
    shuffleFiles(plan).head.getName.split('_')(1).toIntOption.foreach(SparkEnv.get.shuffleManager.unregisterShuffle)
    assert(shuffleFiles(plan).isEmpty)
  }

  test("exchanges and subqueries are reused") {
    val totals = "(SELECT k, sum(id) AS n FROM big GROUP BY k)"
    withAndWithoutAqe {
      val shuffled = withConf(noBroadcasts)(assertSameAsSpark(s"SELECT * FROM $totals a JOIN $totals b USING (k)"))
      assert(count(shuffled, "ReusedExchange") == 1)
      val broadcast = assertSameAsSpark(
        "SELECT /*+ BROADCAST(a, b) */ l.id FROM big l JOIN small a ON l.k = a.k JOIN small b ON l.v = b.k")
      assert(count(broadcast, "ReusedExchange") == 1)
      val subquery =
        assertSameAsSpark("SELECT id + (SELECT max(v) FROM small) FROM big WHERE v = (SELECT max(v) FROM small)")
      assert(count(subquery, "ReusedSubquery") > 0)
    }
  }

  test("Spark's join may read a native broadcast or shuffle") {
    withAndWithoutAqe {
      for ((hint, join, exchange) <- Seq(
          ("BROADCAST", "BroadcastHashJoin", "CeriumBroadcast"),
          ("MERGE", "SortMergeJoin", "CeriumShuffle"))) {
        val plan = withholding(s"${join}Exec") {
          assertSameWithFallback(spark.sql(s"SELECT /*+ $hint(r) */ * FROM big l JOIN small r USING (k)"))
        }
        assert(count(plan, join) == 1 && count(plan, exchange) > 0)
      }
    }
  }

  test("a join stays with Spark if Spark has built its broadcast table") {
    val join = operators(runOnSpark(spark.sql("SELECT * FROM big JOIN small USING (k)")).plan, "BroadcastHashJoin").head
    assert(Operators.replace(join) == Left(Fallback("Spark has already built the broadcast table")))
  }

  test("a native join may read Spark's shuffle") {
    val plan = withConf("spark.sql.shuffle.orderIndependentChecksum.enabled" -> "true", noBroadcasts) {
      assertSameWithFallback(spark.sql("SELECT * FROM big JOIN small USING (k)"))
    }
    assert(count(plan, "CeriumHashJoin") == 1 && count(plan, "ShuffleExchange") == 2)
  }
}
