package dev.sortie.arrow.internal;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** Blocks on disk. Each is wrapped and checksummed alone, so they can be read in any order. */
final class SpillFile {
  private final TaskServices task;
  private final Path path;
  private int liveBlocks;

  /** Where one block is. The checksum covers the stored bytes, so no codec sees damaged ones. */
  record Extent(SpillFile file, long position, int storedBytes, int blockBytes, int checksum) {}

  SpillFile(TaskServices task) {
    this.task = task;
    path = task.newSpillFile();
  }

  List<Extent> write(List<byte[]> blocks) {
    List<Extent> extents = new ArrayList<>();
    try (OutputStream file = new BufferedOutputStream(Files.newOutputStream(path), 1 << 16)) {
      long position = 0;
      for (byte[] block : blocks) {
        task.checkCancelled();
        var buffer = new ByteArrayOutputStream(block.length + 256);
        try (OutputStream wrapped = task.wrap(buffer)) {
          wrapped.write(block);
        }
        byte[] stored = buffer.toByteArray();
        file.write(stored);
        extents.add(new Extent(this, position, stored.length, block.length, checksum(stored)));
        position += stored.length;
      }
    } catch (IOException e) {
      throw failure("write", e);
    }
    liveBlocks = extents.size();
    return extents;
  }

  /** Opens the file anew each time, since a large sort has more files than a process may hold. */
  byte[] read(Extent extent) {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      if (file.length() < extent.position() + extent.storedBytes()) {
        throw new IOException("it is truncated");
      }
      byte[] stored = new byte[extent.storedBytes()];
      file.seek(extent.position());
      file.readFully(stored);
      if (checksum(stored) != extent.checksum()) {
        throw new IOException("it is corrupt (a checksum does not match)");
      }
      byte[] block = new byte[extent.blockBytes()];
      try (InputStream unwrapped = task.unwrap(new ByteArrayInputStream(stored))) {
        if (unwrapped.readNBytes(block, 0, block.length) != block.length) {
          throw new IOException("a block ends early");
        }
      }
      return block;
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  /** Counts one block as no longer needed, and says whether it was the last. */
  boolean releaseBlock() {
    return --liveBlocks == 0;
  }

  void delete() {
    // A file that cannot be deleted must not fail a finished sort; its directory goes with the job.
    var unused = path.toFile().delete();
  }

  private UncheckedIOException failure(String verb, IOException cause) {
    return new UncheckedIOException(
        "Sortie could not " + verb + " its spill file " + path + ": " + cause.getMessage(), cause);
  }

  private static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
