package cerium.spark

import java.util.HexFormat

import scala.util.{Random, Using}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{Path => HadoopPath}
import org.apache.parquet.bytes.BytesInput
import org.apache.parquet.column.Encoding
import org.apache.parquet.column.statistics.Statistics
import org.apache.parquet.example.data.Group
import org.apache.parquet.example.data.simple.SimpleGroup
import org.apache.parquet.hadoop.ParquetFileWriter
import org.apache.parquet.hadoop.example.ExampleParquetWriter
import org.apache.parquet.hadoop.metadata.CompressionCodecName
import org.apache.parquet.hadoop.util.HadoopOutputFile
import org.apache.parquet.schema.{MessageTypeParser, Type}
import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types._

import cerium.spark.compare.Outcome

/** Arrays, maps and structs in Parquet files: every layout, and schemas that differ from the file's. */
class NestedParquetSuite extends ParquetFiles {

  /** Nulls and empties at every level, and a few rows that are larger than a batch. */
  private def deepRows: DataFrame = {
    def sparse(key: String, value: String) = s"if(pmod(xxhash64(id, $key), 6) = 0 or id div 300 % 9 = 3, null, $value)"
    def list(key: String, each: String, at: String = "i") =
      sparse(key, s"transform(array_remove(sequence(0, int(pmod(xxhash64(id, $key, 1), 4))), 0), $at -> $each)")
    def leaves(key: String) = Seq(
      "flag" -> s"hash(id, $key) > 0",
      "tiny" -> s"tinyint(hash(id, $key) % 100)",
      "real" -> "id / 8d",
      "d7" -> s"cast(hash(id, $key) % 999 / 10 as decimal(7,2))",
      "d38" -> "cast(if(id < 2500, id, id * 1e25) as decimal(38,3))",
      "day" -> "date_add(date'1995-01-01', int(id div 50))",
      "instant" -> "timestamp_millis(id * 1001)",
      "word" -> s"element_at(array('', 'über', 'a longer word than twelve'), pmod(hash(id, $key), 3) + 1)",
      "text" -> s"concat('row ', id, repeat('x', pmod(hash(id, $key), 20)))"
    ).map { case (name, value) => s"'$name', ${sparse(s"$key, '$name'", value)}" }.mkString("named_struct(", ", ", ")")
    spark
      .range(0, 5000, 1, 1)
      .selectExpr(
        "id",
        s"${sparse("1", s"named_struct('n', id, 'inner', ${sparse("2", leaves("3"))}, 'list', ${list("4", "i")})")} s",
        s"${list("5", sparse("i", leaves("i")))} structs",
        s"${list("6", list("i, 7", sparse("i, j", "concat('a word numbered ', i * j)"), "j"))} lists",
        s"map_from_entries(${list("8", s"struct(string(i), ${list("i, 9", "id + j", "j")})")}) m",
        "if(id % 1999 = 5, transform(sequence(1, 9000), i -> string(i % 70)), array(string(id % 9))) wide"
      )
  }

  private lazy val source = spark.read.parquet(write(deepRows))

  for ((layout, index) <- Seq(
      ("v1", "snappy", 1 << 20, 20000),
      ("v2", "zstd", 2000, 333),
      ("v1", "none", 0, 777),
      ("v2", "snappy", 0, 4500)).zipWithIndex) {
    test(s"Spark's own files, with filters and pruned fields: $layout") {
      val (version, codec, dictionaryBytes, pageRows) = layout
      val folder = withConf("spark.sql.parquet.writeLegacyFormat" -> (index % 3 > 0).toString) {
        write(
          source,
          "parquet.writer.version" -> version,
          "compression" -> codec,
          "parquet.enable.dictionary" -> (dictionaryBytes > 0).toString,
          "parquet.dictionary.page.size" -> dictionaryBytes.max(1).toString,
          "parquet.page.row.count.limit" -> pageRows.toString,
          "parquet.block.size" -> (if (index == 2) "150000" else "100000000")
        )
      }
      val table = spark.read.parquet(folder)
      val filters = Seq("id % 3 = 0", "id % 1999 = 5", "s.n between 1000 and 1100 or s is null") ++
        Seq("s.inner.word = 'über' and lists is not null", "s.inner.d7 is null and s.n > 4700")
      assertSameAsSpark(filters.map(table.where).foldLeft(table)(_ union _))
      assertSameAsSpark(table.where("s.inner.flag").selectExpr("s.inner.d38", "s.list"))
    }
  }

  /** A file of random rows with this schema, whose leaves are all int32. */
  private def writeRandom(fields: String): String = {
    val file = tempDir().resolve("rows.parquet")
    val schema = MessageTypeParser.parseMessageType(s"message m { $fields }")
    val random = new Random(1)
    def fill(group: Group): Group = {
      group.getType.getFields.forEach { field =>
        val count = field.getRepetition match {
          case Type.Repetition.REQUIRED => 1
          case Type.Repetition.OPTIONAL => random.nextInt(4).min(1)
          case _ => random.nextInt(4)
        }
        for (_ <- 0 until count)
          if (field.isPrimitive) group.add(field.getName, random.nextInt()) else fill(group.addGroup(field.getName))
      }
      group
    }
    Using.resource(ExampleParquetWriter.builder(new HadoopPath(file.toUri)).withType(schema).build()) { writer =>
      for (_ <- 0 until 100) writer.write(fill(new SimpleGroup(schema)))
    }
    file.toString
  }

  private lazy val oldLayouts = writeRandom("""
    optional int32 flat;
    repeated int32 bare;
    repeated group groups { required int32 x; repeated int32 y; }
    optional group two (LIST) { repeated int32 element; }
    optional group pairs (LIST) { repeated group element { required int32 x; optional int32 y; } }
    optional group avro (LIST) { repeated group array { optional int32 x; } }
    required group thrift (LIST) { repeated group thrift_tuple { required int32 x; } }
    optional group hive (LIST) { repeated group bag { optional group item { optional int32 x; } } }
    optional group old (MAP_KEY_VALUE) { repeated group map { required int32 k; optional group v { optional int32 x; } } }
    optional group s { optional group t { repeated int32 x; } required int32 y; }
    optional group lists { repeated int32 x; }""")

  private def readAs(schema: String) = spark.read.schema(schema).parquet(oldLayouts)

  test("the lists and maps of older writers") {
    for (vectorised <- Seq(true, false)) {
      withConf("spark.sql.parquet.enableNestedColumnVectorizedReader" -> vectorised.toString) {
        assertSameAsSpark(spark.read.parquet(oldLayouts))
      }
    }
    withConf("spark.sql.parquet.enableVectorizedReader" -> "false")(assertSameAsSpark(readAs("flat array<int>")))
  }

  test("BIT_PACKED levels, which Spark reads only row by row") {
    val file = new HadoopPath(tempDir().resolve("packed.parquet").toUri)
    val schema = MessageTypeParser.parseMessageType("message m { optional group a (LIST) { repeated int32 n; } }")
    val output = HadoopOutputFile.fromPath(file, new Configuration)
    val writer = new ParquetFileWriter(output, schema, ParquetFileWriter.Mode.CREATE, 1L << 20, 0, 64, 64, false)
    // [1, 2], null, [], [3]: repetition levels 0 1 0 0 0, definition levels 2 2 0 1 2, and three values.
    val page = BytesInput.from(HexFormat.of.parseHex("40" + "a180" + "010000000200000003000000"))
    val statistics: Statistics[_] = Statistics.createStats(schema.getColumns.get(0).getPrimitiveType)
    val bitPacked = Encoding.valueOf("BIT_PACKED")
    writer.start()
    writer.startBlock(4)
    writer.startColumn(schema.getColumns.get(0), 5, CompressionCodecName.UNCOMPRESSED)
    writer.writeDataPage(5, page.size.toInt, page, statistics, 4L, bitPacked, bitPacked, Encoding.PLAIN)
    writer.endColumn()
    writer.endBlock()
    writer.end(java.util.Map.of())
    def query = spark.read.parquet(file.toString)
    assertSameError(query, "FAILED_READ_FILE.NO_HINT")
    withConf("spark.sql.parquet.enableVectorizedReader" -> "false")(assertSameAsSpark(query))
  }

  test("fields that the file lacks, and structs that have no others") {
    val schema = "S struct<T: struct<z: int>, z: array<int>>, lists struct<z: string>, hive array<struct<z: int>>, " +
      "old map<bigint, struct<z: int>>, pairs array<struct<Y: double, z: struct<a: int>, x: int>>, z map<int, int>"
    for (legacy <- Seq(false, true)) {
      withConf("spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing" -> legacy.toString) {
        assertSameAsSpark(readAs(schema))
      }
    }
    withConf("spark.sql.caseSensitive" -> "true")(assertSameAsSpark(readAs(schema.replace("S ", "s "))))
    withConf("spark.sql.parquet.enableVectorizedReader" -> "false")(assertSameAsSpark(readAs(schema)))
  }

  test("a column of another shape fails as in Spark") {
    val schemas = Seq("flat array<int>", "flat struct<x: int>", "flat array<array<int>>", "bare int", "s int") ++
      Seq("two map<int, int>", "old array<int>", "two struct<element: int>", "s array<int>", "hive array<int>")
    for (schema <- schemas) withClue(schema)(assert(assertSameOutcome(readAs(schema)).isInstanceOf[Outcome.Failure]))
    val query = readAs("pairs array<struct<x: string, y: int>>")
    val expected = assertFails(runOnSpark(query).outcome, "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH")
    assert(assertSameError(query, "FAILED_READ_FILE").getMessage == expected.getMessage)
  }

  test("field ids") {
    def field(name: String, id: Long, dataType: DataType = IntegerType) =
      StructField(name, dataType, metadata = new MetadataBuilder().putLong("parquet.field.id", id).build())
    val file = writeRandom(
      "optional int32 a = 1; optional group s = 2 { optional int32 b = 3; optional int32 c; } optional int32 d = 5; " +
        "optional int32 e = 5;")
    val inner = StructType(Seq(StructField("c", LongType), field("renamed", 3)))
    val schema = StructType(Seq(field("t", 2, inner), field("z", 1), field("a", 9)))
    assertSameAsSpark(spark.read.schema(schema).parquet(file))
    withConf("spark.sql.parquet.fieldId.read.enabled" -> "true") {
      assertSameAsSpark(spark.read.schema(schema).parquet(file))
      assertSameError(spark.read.schema(StructType(Seq(field("d", 5)))).parquet(file), "FAILED_READ_FILE.NO_HINT")
      def withoutIds = spark.read.schema(StructType(Seq(field("flat", 1)))).parquet(oldLayouts)
      assertSameError(withoutIds, "FAILED_READ_FILE.NO_HINT")
      withConf("spark.sql.parquet.fieldId.read.ignoreMissing" -> "true")(assertSameAsSpark(withoutIds))
    }
  }

  test("user-defined types") {
    val schema = new StructType().add("span", new SpanType).add("spans", ArrayType(new SpanType))
    val rows = java.util.List.of(Row(Span(1, 2), Seq(Span(3, 4), null)), Row(null, null))
    assertSameAsSpark(spark.read.parquet(write(spark.createDataFrame(rows, schema))))
  }

  test("long arrays come in batches of bounded size") {
    val folder = write(spark.range(0, 1500, 1, 1).selectExpr("array_repeat(if(id < 0, id, null), 2000) a"))
    val plan = assertSameAsSpark(spark.read.parquet(folder).selectExpr("count(distinct a)"))
    assert(metric(plan, "CeriumScan", "peakMemory") < (10 << 20))
  }
}

final case class Span(first: Int, last: Int)

final class SpanType extends UserDefinedType[Span] {
  override def sqlType: DataType = StructType.fromDDL("first int, last int")
  override def userClass: Class[Span] = classOf[Span]
  override def serialize(span: Span): Any = InternalRow(span.first, span.last)
  override def deserialize(datum: Any): Span = {
    val row = datum.asInstanceOf[InternalRow]
    Span(row.getInt(0), row.getInt(1))
  }
}
