package cerium.spark

import java.nio.file.{Files, Path}
import java.util.concurrent.TimeUnit

/** Runs a program to its end. */
object Command {
  final case class Finished(status: Int, output: String, errors: String)

  /** `folder` is its working directory, and holds what it prints. */
  def run(command: Seq[String], folder: Path, environment: (String, String)*): Finished = {
    val (output, errors) = (folder.resolve("stdout"), folder.resolve("stderr"))
    val builder = new ProcessBuilder(command: _*)
    environment.foreach { case (name, value) => builder.environment().put(name, value) }
    val process = builder.directory(folder.toFile).redirectOutput(output.toFile).redirectError(errors.toFile).start()
    if (!process.waitFor(10, TimeUnit.MINUTES)) process.destroyForcibly().waitFor()
    Finished(process.exitValue(), Files.readString(output), Files.readString(errors))
  }
}
