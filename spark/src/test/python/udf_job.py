"""A PySpark job with a Python UDF between native operators, and a JDBC table. Prints each answer and its plan."""

from pyspark.sql import SparkSession

QUERIES = [
    "SELECT tag(k, items) AS t, count(*), sum(id) FROM t WHERE id % 3 > 0 GROUP BY 1",
    "SELECT tag(k, items) FROM t LIMIT 3",
    "SELECT name, max(id) FROM t JOIN names USING (k) GROUP BY name",
]
DATABASE = "jdbc:derby:memory:names;create=true"

spark = SparkSession.builder.config("spark.ui.enabled", "false").config("spark.sql.shuffle.partitions", 2).getOrCreate()
spark.range(0, 30000, 1, 1).selectExpr("id", "id % 7 AS k", "array(id % 2, 5) AS items").write.parquet("t")
spark.read.parquet("t").createOrReplaceTempView("t")
spark.range(5).selectExpr("id AS k", "concat('name ', id) AS name").write.jdbc(DATABASE, "names")
spark.read.jdbc(DATABASE, "names").createOrReplaceTempView("names")
spark.udf.register("tag", lambda k, items: f"{k}:{sum(items)}")

for text in QUERIES:
    spark.conf.set("spark.cerium.enabled", "false")
    expected = sorted(spark.sql(text).collect())
    spark.conf.set("spark.cerium.enabled", "true")
    query = spark.sql(text)
    print("Agrees:", sorted(query.collect()) == expected)
    query.explain()
spark.stop()
