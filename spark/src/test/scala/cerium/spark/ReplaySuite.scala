package cerium.spark

import java.nio.file.{Files, Path}

class ReplaySuite extends TwoTables {
  override protected def bigRows: Int = 120000

  private def dump(run: => Any): Path = {
    val folder = tempDir()
    withConf("spark.cerium.dumpFolder" -> folder.toString)(run)
    val Array(query) = folder.toFile.listFiles(): @unchecked
    query.toPath.resolve("PLAN.json")
  }

  private def replay(arguments: Any*) =
    Command.run(root.resolve("build/dist/cerium-run").toString +: arguments.map(_.toString), tempDir())

  private def assertReplays(text: String, options: String*): Command.Finished = {
    val query = spark.sql(text)
    val asText = query.selectExpr(query.columns.toSeq.map(name => s"coalesce(string($name), 'NULL')"): _*)
    val expected = query.columns.toSeq +: withoutCerium(asText.collect()).toSeq.map(_.toSeq)
    val finished = replay(options :+ dump(spark.sql(text).collect()): _*)
    assert(finished.status == 0, finished.errors)
    assert(finished.output.linesIterator.toSeq == expected.map(_.mkString("\t")))
    finished
  }

  test("a query with shuffles, a broadcast, a subquery and local rows replays") {
    withAndWithoutAqe {
      assertReplays("""
        SELECT /*+ MERGE(small), BROADCAST(names) */ name, big.v, count(*) AS n, max(small.s) AS s
        FROM big JOIN small USING (k)
        JOIN VALUES (0, 'even'), (1, 'odd') AS names(parity, name) ON big.id % 2 = parity
        WHERE small.v > (SELECT avg(v) FROM big)
        GROUP BY 1, 2 ORDER BY n DESC, 1, 2""")
    }
  }

  test("every type prints as Spark shows it") {
    assertReplays("""
      SELECT * FROM VALUES
        (1, true, -1Y, -300S, -5L, 0.1F, -2.5D, -0.05, -12345678901234567890.123, DATE '1969-07-20', TIMESTAMP '1969-12-31 23:59:59.999999', 'é'),
        (2, false, 1Y, 300S, 5L, float('NaN'), double('-Inf'), 7.00, 0.001, DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03', ''),
        (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
        AS v(a, b, c, d, e, f, g, h, i, j, k, l)
      ORDER BY a LIMIT 9""")
    assertReplays("""
      SELECT * FROM VALUES (array(struct(1Y, 'a'), struct(-2Y, '')), map(3S, array(1.5, 2.5), 4S, array())),
        (array(), map()) AS v(a, m)
      ORDER BY a LIMIT 9""")
  }

  test("a memory limit makes a replay spill, and metrics show it") {
    val finished = assertReplays("SELECT id, s FROM big ORDER BY s, id", "--threads", "3", "--memory", "3", "--metrics")
    val sort = finished.errors.linesIterator.find(_.contains("sort #")).get.trim.split(" +")
    assert(sort(0).toInt == bigRows && sort(4).toDouble > 0)
  }

  test("a query that fails leaves a dump that fails alike") {
    val finished = replay(dump(assertFails(runOnCerium(spark.sql("SELECT 1 / id FROM big")).outcome, "DIVIDE_BY_ZERO")))
    assert(finished.status == 1 && finished.errors.contains("DIVIDE_BY_ZERO"))
  }

  test("a plan with a bridged expression is refused") {
    val finished = replay(dump(spark.sql("SELECT sin(v) FROM small").collect()))
    assert(
      finished.status == 1 && finished.errors.contains("bridged expression, such as a UDF, so only Spark can run it"))
  }

  test("bad arguments and dumps get a clear error") {
    val plan = dump(assertSameAsSpark("SELECT k, count(*) FROM small GROUP BY k"))
    def edited(change: String => String) =
      Files.writeString(plan.resolveSibling("edited.json"), change(Files.readString(plan)))
    def assertRefused(message: String, arguments: Any*) = {
      val finished = replay(arguments: _*)
      assert(Set(1, 2)(finished.status) && finished.errors.contains(message))
    }
    assertRefused("Usage:")
    assertRefused("--threads takes a number", "--threads", "0", plan)
    assertRefused("cannot open", plan.resolveSibling("absent.json"))
    assertRefused("is not a JSON document", edited(_.take(100)))
    assertRefused("lacks a field \"tasks\"", edited(_.replace("\"tasks\"", "\"chores\"")))
    assertRefused("not an earlier stage", edited(_.replace("\"stage\" : ", "\"stage\" : 99")))
    assertRefused("CERIUM_BAD_PLAN", edited(_.replace("\"aggregate\"", "\"agglomerate\"")))
  }
}
