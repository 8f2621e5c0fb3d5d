package cerium.spark

import java.nio.file.Files

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions.{Alias, Expression, Literal}
import org.apache.spark.sql.catalyst.plans.logical.{OneRowRelation, Project}
import org.apache.spark.sql.cerium.Bridge
import org.apache.spark.sql.cerium.scalar.{FunctionKey, Functions}

/** Writes docs/functions.md from the registry, by planning each built-in function's documented examples. */
class FunctionPageSuite extends CeriumSuite {
  private val Places = Seq("In C", "Computed while planning", "Bridged", "Operator on Spark")
  private val Seq(inC, planned, bridged, onSpark) = Places: @unchecked

  /** @param call the example's one column, as the optimiser leaves it */
  private case class Finding(example: FunctionExample, place: String, call: Option[Expression])

  private def isAggregate(example: FunctionExample): Boolean =
    example.info.getGroup == "agg_funcs" || example.function.endsWith("_agg")

  private def examine(example: FunctionExample): Option[Finding] =
    withConf(example.settings.toSeq :+ FunctionExample.NoFolding :+ ("spark.sql.adaptive.enabled" -> "false"): _*) {
      Try(spark.sql(example.query).queryExecution).filter(_.executedPlan != null).toOption.map { execution =>
        val all = operators(execution.executedPlan)
        val call = Some(execution.optimizedPlan).collect { case Project(Seq(Alias(e, _)), _: OneRowRelation) => e }
        val reasons = fallbacks(execution.executedPlan)
        val place =
          if (reasons.exists(_.contains("aggregate function")) && !isAggregate(example)) bridged // It reads a sketch.
          else if (reasons.nonEmpty) onSpark
          else if (all.exists(Bridge.partsOf(_).nonEmpty)) bridged
          else if (call.exists(_.isInstanceOf[Literal])) planned
          else inC
        Finding(example, place, call)
      }
    }

  /** The best of each function's examples, since some use other functions or rare options. One that the optimiser
   *  answers, as it does for a null argument, counts only if all do.
   */
  private lazy val findings: Seq[Finding] =
    FunctionExample.all.groupBy(_.function).toSeq.sortBy(_._1).flatMap { case (_, examples) =>
      val found = examples.to(LazyList).flatMap(examine)
      Seq(inC, bridged, onSpark, planned).iterator.flatMap(place => found.find(_.place == place)).nextOption()
    }

  private def names(functions: Seq[String]): String =
    functions.distinct.map(name => s"`${name.replace("|", "\\|")}`").mkString(", ")

  private def groups: Seq[String] =
    findings.groupBy(_.example.info.getGroup).toSeq.sortBy(_._1).map { case (group, members) =>
      val rows = Places.map(place => place -> members.filter(_.place == place)).collect {
        case (place, some) if some.nonEmpty => s"| $place | ${names(some.map(_.example.function))} |\n"
      }
      s"## ${group.stripSuffix("_funcs").capitalize}\n\n| Runs | Functions |\n|---|---|\n${rows.mkString}"
    }

  private def limits: String = {
    def nameOf(key: FunctionKey) = {
      val own = findings.filter(_.example.info.getClassName == key.owner.getName)
      val replaced = findings.filter(_.call.exists(FunctionKey.of(_) == key))
      val using = findings.filter(_.call.exists(_.exists(FunctionKey.of(_) == key)))
      Seq(own, replaced, using).find(_.nonEmpty).fold(Seq(key.method.getOrElse(key.owner.getSimpleName))) {
        _.map(_.example.function)
      }
    }
    val rows = Functions.all.filter(_.limits.nonEmpty).groupMap(_.limits)(_.key).toSeq.map { case (text, keys) =>
      s"| ${names(keys.flatMap(nameOf).sorted)} | ${text.replace("|", "\\|")} |\n"
    }
    s"## Limits\n\n| Functions | Limit |\n|---|---|\n${rows.sorted.mkString}"
  }

  private def classesInC: Int = findings.filter(_.place == inC).map(_.example.info.getClassName).distinct.length

  private def page: String = (Seq(s"""# Functions
       |
       |Where each of Spark's built-in functions runs. Those in C come from $classesInC of Spark's expression classes.
       |[Limits](#limits) lists their forms that are bridged, and the rare values that they leave to Spark's code;
       |[those of aggregates](sql.md#aggregates) are apart.
       |Whatever is [bridged](sql.md#the-bridge) gives the same results at Spark's speed, inside a native operator.
       |
       |`make function-page` writes this page from the registry, by planning each function's documented examples.
       |""".stripMargin) ++ groups :+ limits).mkString("\n")

  test("the function page is current") {
    val file = root.resolve("docs/functions.md")
    if (sys.env.contains("CERIUM_REWRITE")) Files.writeString(file, page)
    if (Files.readString(file) != page) fail("Run `make function-page`")
  }

  test("at least 220 expression classes run in C")(assert(classesInC >= 220))
}
