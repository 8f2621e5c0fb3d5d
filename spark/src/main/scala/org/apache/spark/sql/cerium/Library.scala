package org.apache.spark.sql.cerium

import java.io.{FileNotFoundException, IOException}
import java.nio.file.Files
import java.util.Locale

import scala.util.Using

import org.apache.spark.SparkException
import org.apache.spark.internal.Logging

/** Loads the engine from the jar, once for each JVM. */
object Library extends Logging {
  private val resource =
    s"cerium/native/${sys.props("os.name").toLowerCase(Locale.ROOT)}-${sys.props("os.arch")}/libcerium.so"

  /** Why the engine cannot run in this JVM, if it cannot. Asking loads it. */
  lazy val problem: Option[String] =
    try {
      load()
      val instructionSet = Option(Native.instructionSet())
      instructionSet.foreach(name => logInfo(s"Cerium's engine is loaded, and uses $name"))
      Option.when(instructionSet.isEmpty)("the engine has no build for this CPU, or for what CERIUM_ISA names")
    } catch {
      case error @ (_: IOException | _: LinkageError | _: SecurityException) =>
        Some(s"the engine's library did not load: $error")
    }

  def require(): Unit = problem.foreach { reason =>
    throw new SparkException(s"Cerium cannot run on this executor: $reason. Set ${Settings.Enabled.key} to false.")
  }

  /** The copy is in a folder that only this user can write, and is not needed once it is mapped. */
  private def load(): Unit = {
    val packed = Option(getClass.getClassLoader.getResource(resource))
      .getOrElse(throw new FileNotFoundException(s"the jar has no $resource"))
    val folder = Files.createTempDirectory("cerium")
    val copy = folder.resolve("libcerium.so")
    try {
      Using.resource(packed.openStream())(Files.copy(_, copy))
      System.load(copy.toAbsolutePath.toString)
    } finally {
      copy.toFile.delete()
      folder.toFile.delete()
    }
  }
}
