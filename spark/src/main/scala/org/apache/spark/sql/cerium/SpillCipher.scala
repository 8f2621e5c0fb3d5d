package org.apache.spark.sql.cerium

import java.nio.ByteBuffer
import javax.crypto.Cipher
import javax.crypto.spec.{IvParameterSpec, SecretKeySpec}

/** AES in counter mode, as in Spark's own files, which can start anywhere in a file and undoes itself. Spill files end
 *  with their task, so each task has a key of its own.
 */
final class SpillCipher(key: Array[Byte]) {
  private val cipher = Cipher.getInstance("AES/CTR/NoPadding")
  private val blockBytes = cipher.getBlockSize

  def apply(fileNumber: Long, offset: Long, bytes: ByteBuffer): Unit = {
    val counter = ByteBuffer.allocate(blockBytes).putLong(fileNumber).putLong(offset / blockBytes)
    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(counter.array))
    cipher.update(new Array[Byte]((offset % blockBytes).toInt))
    cipher.doFinal(bytes.duplicate(), bytes.duplicate())
  }
}
