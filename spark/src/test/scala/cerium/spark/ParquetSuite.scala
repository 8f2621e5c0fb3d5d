package cerium.spark

import java.nio.ByteBuffer
import java.nio.file.{Files, Path}
import java.time.LocalDate

import scala.jdk.CollectionConverters._
import scala.util.{Random, Try, Using}

import org.apache.hadoop.fs.{Path => HadoopPath}
import org.apache.parquet.example.data.simple.SimpleGroup
import org.apache.parquet.hadoop.example.ExampleParquetWriter
import org.apache.parquet.io.api.Binary
import org.apache.parquet.schema.MessageTypeParser
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.cerium.Types

import cerium.spark.compare.Outcome

/** What the scan reads: files of other writers, Spark's own in every layout, conversions and calendars. */
class ParquetSuite extends ParquetFiles {
  private def rowByRow[T](body: => T): T = withConf("spark.sql.parquet.enableVectorizedReader" -> "false")(body)

  test("the public files read as in Spark, with either of its readers, or fail as there") {
    val files = Using.resource(Files.list(sharedPath("data/parquet")))(_.iterator.asScala.toList.sorted)
    val outcomes = for {
      file <- files
      table <- Try(withoutCerium(spark.read.parquet(file.toString))).toOption
    } yield withClue(file) {
      val outcome = assertSameOutcome(table)
      val isFlat = table.schema.forall(field => !Types.isNested(field.dataType))
      if (outcome.isInstanceOf[Outcome.Failure] || !isFlat) rowByRow(assertSameOutcome(table))
      outcome
    }
    assert(outcomes.count(!_.isInstanceOf[Outcome.Failure]) > files.length / 2)
  }

  /** Runs of nulls, scattered nulls and none; few values and many; sorted and not. */
  private def everyType: DataFrame = {
    def number(seed: Int, bound: Long) = s"(xxhash64(id, $seed) % $bound)"
    def sparse(value: String) = s"if(${number(0, 5)} = 0 or id div 700 % 9 = 3, null, $value)"
    spark
      .range(0, 12000, 1, 1)
      .selectExpr(
        "id",
        s"${sparse(s"${number(1, 3)} = 0")} flag",
        s"${sparse(s"tinyint(${number(2, 128)})")} tiny",
        s"smallint(${number(3, 9)}) small",
        s"${sparse("hash(id)")} whole",
        s"xxhash64(id) big",
        s"${sparse(s"if(id % 97 = 0, float('NaN'), float(${number(4, 50)} / 4))")} single",
        s"if(id = 7000, double('NaN'), id / 8d) real",
        s"${sparse(s"cast(${number(5, 9999)} / 100 as decimal(7,2))")} d7",
        s"cast(if(id < 6000, ${number(6, 99999)}, ${number(6, 1L << 50)}) / 100 as decimal(17,2)) d17",
        s"${sparse(s"cast(${number(7, 1L << 60)} as decimal(20,0)) * id")} d38",
        s"${sparse("date_add(date'1995-01-01', int(id div 50))")} day",
        s"${sparse(s"timestamp_millis(${number(8, 1L << 40)})")} instant",
        s"cast(timestamp_seconds(id div 9) as timestamp_ntz) local",
        s"${sparse(s"element_at(array('', 'ox', 'über', 'a longer word than twelve'), int(abs(${number(9, 4)})) + 1)")} word",
        s"${sparse("concat('row ', lpad(id, 6, '0'), repeat('x', int(id % 40)))")} text",
        s"cast(md5(string(id div 3)) as binary) bytes",
        "cast(null as int) nothing"
      )
  }

  private val predicates = Seq(
    "id between 2999 and 7001",
    "id in (0, 99, 100, 4096, 11999)",
    "not (id < 11000 or id > 11500)",
    "flag",
    "not flag and small > 2",
    "tiny is null",
    "whole > 0 or word = 'ox'",
    "big % 50 = 0",
    "single > 11",
    "real > 1400",
    "real = double('NaN')",
    "d7 < -98.5",
    "d17 > 1000",
    "d38 >= 0 and d7 is not null",
    "day = date'1995-03-01'",
    "instant < timestamp'1980-01-01'",
    "local >= timestamp_ntz'1970-01-01 00:20:00'",
    "word > 'p'",
    "word <=> null",
    "not (word <=> 'ox')",
    "text like 'row 0051%'",
    "text like '%7xxxxx%'",
    "nothing is null and 100 div (small + 9) > 20"
  )

  private val layouts = Seq("snappy", "gzip", "zstd", "lz4", "lz4_raw", "none").zipWithIndex.flatMap {
    case (codec, i) =>
      Seq("v1", "v2").zipWithIndex.map { case (version, j) =>
        Seq(
          "compression" -> codec,
          "parquet.writer.version" -> version,
          "parquet.enable.dictionary" -> ((i + j) % 3 > 0).toString,
          "parquet.dictionary.page.size" -> (if (i % 2 == 0) "8192" else "1048576"),
          "parquet.page.row.count.limit" -> Seq(100, 1777, 20000)(i % 3).toString,
          "parquet.block.size" -> (if (i < 3) "100000000" else "200000")
        )
      }
  }

  for ((layout, index) <- layouts.init.zipWithIndex) {
    test(s"Spark's own files, with filters: ${layout.map(_._2).mkString(" ")}") {
      val folder = withConf(
        "spark.sql.parquet.writeLegacyFormat" -> (index % 4 >= 2).toString,
        "spark.sql.parquet.outputTimestampType" -> Seq("INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS")(index % 3)
      ) {
        write(everyType, layout: _*)
      }
      val table = spark.read.parquet(folder)
      withConf("spark.sql.files.maxPartitionBytes" -> "300000")(assertSameAsSpark(table))
      val chosen = predicates.indices.filter(_ % 4 == index % 4).map(predicates)
      val combined = new Random(index).shuffle(predicates).take(3).mkString("(", ") and (", ")")
      assertSameAsSpark((chosen :+ combined).map(table.where).reduce(_ union _))
    }
  }

  /** The oracle here is what was written, since Spark garbles these pages when it reads them. */
  test("uncompressed pages of DELTA_BYTE_ARRAY values") {
    val table = spark.read.parquet(write(everyType, layouts.last: _*))
    assert(table.collect().sortBy(_.getLong(0)).sameElements(withoutCerium(everyType.collect())))
    assertNative(table.queryExecution.executedPlan)
  }

  private val storedTypes = Seq(
    "boolean c",
    "int32 c",
    "int32 c (INTEGER(8,true))",
    "int32 c (INTEGER(32,false))",
    "int32 c (DATE)",
    "int32 c (DECIMAL(9,2))",
    "int64 c",
    "int64 c (INTEGER(64,false))",
    "int64 c (DECIMAL(9,2))",
    "int64 c (TIMESTAMP(MILLIS,true))",
    "int64 c (TIMESTAMP(NANOS,true))",
    "int96 c",
    "float c",
    "double c",
    "binary c",
    "binary c (DECIMAL(20,0))",
    "fixed_len_byte_array(4) c (DECIMAL(9,2))",
    "fixed_len_byte_array(4) c"
  )

  private val readTypes = Seq("boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "date", "string") ++
    Seq("binary", "timestamp", "timestamp_ntz", "decimal(9,2)", "decimal(10,4)", "decimal(14,4)", "decimal(20,0)") :+
    "decimal(30,2)"

  private def writeColumn(stored: String): Path = {
    val file = tempDir().resolve("column.parquet")
    val schema = MessageTypeParser.parseMessageType(s"message m { optional $stored; }")
    val builder =
      ExampleParquetWriter.builder(new HadoopPath(file.toUri)).withType(schema).withDictionaryEncoding(false)
    Using.resource(builder.build()) { writer =>
      writer.write(new SimpleGroup(schema))
      for (value <- Seq(0, 1, -1, 300, -70000, 2440588)) {
        val row = new SimpleGroup(schema)
        val bytes = ByteBuffer.allocate(4).putInt(value).array
        stored.takeWhile(!" (".contains(_)) match {
          case "boolean" => row.add("c", value > 0)
          case "int32" => row.add("c", value)
          case "int64" => row.add("c", value * 101L)
          case "float" => row.add("c", value / 3f)
          case "double" => row.add("c", value / 3d)
          case "int96" =>
            row.add("c", Binary.fromConstantByteArray(bytes ++ Array.fill[Byte](5)(0) ++ Array[Byte](61, 37, 0)))
          case _ => row.add("c", Binary.fromConstantByteArray(bytes))
        }
        writer.write(row)
      }
    }
    file
  }

  for (stored <- storedTypes) {
    test(s"conversions and refusals: $stored") {
      val file = writeColumn(stored).toString
      val outcomes =
        readTypes.map(read => withClue(read)(assertSameOutcome(spark.read.schema(s"c $read").parquet(file))))
      assert(outcomes.exists(_.isInstanceOf[Outcome.Failure]) && !outcomes.forall(_.isInstanceOf[Outcome.Failure]))
    }
  }

  test("row by row, Spark converts more") {
    val decimals = Seq("decimal(3,1)", "decimal(5,0)", "decimal(38,35)")
    val conversions = Seq(
      "int32 c (DECIMAL(9,2))" -> decimals,
      "int64 c" -> Seq("decimal(5,0)", "int"),
      "int32 c (INTEGER(32,false))" -> Seq("decimal(7,2)"),
      "int96 c" -> Seq("binary"),
      "fixed_len_byte_array(4) c (DECIMAL(9,2))" -> Seq("decimal(4,1)", "string", "date")
    )
    for ((stored, reads) <- conversions; file = writeColumn(stored).toString; read <- reads)
      withClue(s"$stored as $read")(rowByRow(assertSameOutcome(spark.read.schema(s"c $read").parquet(file))))
    val amounts = write(spark.range(0, 3000, 1, 1).selectExpr("cast((id % 300 - 150) * 0.95 as decimal(9,2)) c"))
    rowByRow(assertSameAsSpark(spark.read.schema("c decimal(3,1)").parquet(amounts).where("c is null or c > 9.5")))
  }

  test("a mismatch is worded as Spark words it") {
    val query = spark.read.schema("c int").parquet(writeColumn("binary c").toString)
    val expected = assertFails(runOnSpark(query).outcome, "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH")
    assert(assertSameError(query, "FAILED_READ_FILE").getMessage == expected.getMessage)
  }

  /** The days around each century's end of February, and around 1582 and 1900, back to before the common era. */
  private def ancientValues: DataFrame = {
    val centres =
      (-400 to 1900 by 100).map(LocalDate.of(_, 3, 1)) :+ LocalDate.of(1582, 10, 15) :+ LocalDate.of(1900, 1, 1)
    spark
      .range(-14, 14, 1, 1)
      .selectExpr("id", s"explode(array(${centres.map(_.toEpochDay).mkString(",")})) centre")
      .selectExpr(
        "date_from_unix_date(int(centre + id)) day",
        "timestamp_seconds((centre + id) * 86400 + 1234) instant")
  }

  for ((timestampType, zone) <- Seq(
      "INT96" -> "America/Los_Angeles",
      "TIMESTAMP_MICROS" -> "+05:30",
      "TIMESTAMP_MILLIS" -> "UTC")) {
    test(s"files in the old calendar: $timestampType written in $zone") {
      val folder = withConf(
        "spark.sql.session.timeZone" -> zone,
        "spark.sql.parquet.outputTimestampType" -> timestampType,
        "spark.sql.parquet.datetimeRebaseModeInWrite" -> "LEGACY",
        "spark.sql.parquet.int96RebaseModeInWrite" -> "LEGACY"
      ) {
        write(
          ancientValues,
          "parquet.page.row.count.limit" -> "100",
          "parquet.enable.dictionary" -> (zone == "UTC").toString)
      }
      val table = spark.read.parquet(folder)
      assertSameAsSpark(table.selectExpr("*", "day > date'1000-03-01'"))
      assertSameAsSpark(table.where("day = date'1000-03-01' or instant < timestamp'0100-03-01'"))
    }
  }

  test("the read mode decides for a file that Spark did not write") {
    val file = tempDir().resolve("days.parquet")
    val schema = MessageTypeParser.parseMessageType("message m { required int32 day (DATE); required int32 n; }")
    Using.resource(ExampleParquetWriter.builder(new HadoopPath(file.toUri)).withType(schema).build()) { writer =>
      for (n <- 0 until 3000)
        writer.write(new SimpleGroup(schema).append("day", -141428 - n % 1000 * 999).append("n", n))
    }
    def read(mode: String) = spark.read.option("datetimeRebaseMode", mode).parquet(file.toString)
    for (mode <- Seq("CORRECTED", "LEGACY")) assertSameAsSpark(read(mode))
    assertSameError(read("EXCEPTION"), "INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME")
    assertSameAsSpark(read("EXCEPTION").select("n"))
    assertSameAsSpark(read("EXCEPTION").where("day > date'2000-01-01'"))
  }

  test("names that differ only in case are ambiguous unless case matters") {
    val folder =
      withConf("spark.sql.caseSensitive" -> "true")(write(spark.range(3).selectExpr("id `Σοφός`", "-id `ΣΟΦΌΣ`")))
    def query = spark.read.schema("`ΣΟΦΌΣ` long").parquet(folder)
    assert(assertSameError(query, "FAILED_READ_FILE").getCause.getMessage.contains("[Σοφός, ΣΟΦΌΣ]"))
    withConf("spark.sql.caseSensitive" -> "true")(assertSameAsSpark(query))
  }

  test("wide values come in batches of bounded size") {
    val wide = spark.range(0, 3000, 1, 1).selectExpr("concat(repeat('y', 20000), id) text")
    val folder = write(wide, "parquet.writer.version" -> "v2", "parquet.enable.dictionary" -> "false")
    val plan = assertSameAsSpark(spark.read.parquet(folder).selectExpr("sum(length(text))"))
    assert(metric(plan, "CeriumScan", "peakMemory") < (8 << 20))
  }
}
