package dev.sortie.arrow.internal.store;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * Blocks on disk. Each is compressed, encrypted and checksummed alone, so they can be read in any
 * order.
 */
@SuppressWarnings("ByteBufferBackingArray") // They are all from ByteBuffer.wrap.
final class SpillFile {
  /** A codec's buffers and headers cost more than a smaller block could save. */
  private static final int MIN_COMPRESSED_BYTES = 1 << 10;

  /** After a block that the codec shrinks by under 5%, this many are stored without it. */
  private static final int BLOCKS_BETWEEN_TRIES = 31;

  private final TaskServices task;
  private final Path path;
  private final @Nullable SpillCodec codec;
  private final ReusedBuffer storedBytes;
  private @Nullable RandomAccessFile reader;
  private long bytes;
  private int liveBlocks;
  private int untilNextTry;

  /** Where one block is. The checksum covers the stored bytes, so no codec sees damaged ones. */
  record Extent(
      SpillFile file,
      long position,
      int storedBytes,
      int blockBytes,
      int checksum,
      boolean compressed) {}

  /** Counts one block's bytes on their way to a file, which it leaves open. */
  private static final class BlockOutput extends DataOutputStream {
    BlockOutput(OutputStream file, Checksum checksum) {
      super(new CheckedOutputStream(file, checksum));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  /** A store's files share the codec and the buffer. */
  SpillFile(TaskServices task, @Nullable SpillCodec codec, ReusedBuffer storedBytes) {
    this.codec = codec;
    this.storedBytes = storedBytes;
    this.task = task;
    path = task.newSpillFile();
  }

  long bytes() {
    return bytes;
  }

  <T> List<Extent> append(List<T> blocks, Function<T, ByteBuffer> contents) {
    List<Extent> extents = new ArrayList<>();
    try (OutputStream file =
        new BufferedOutputStream(Files.newOutputStream(path, CREATE, APPEND), 1 << 16)) {
      // An append that failed may have left bytes behind.
      bytes = Files.size(path);
      for (T each : blocks) {
        task.checkCancelled();
        ByteBuffer block = contents.apply(each);
        int length = block.remaining();
        ByteBuffer smallest = compressIfItPays(block);
        CRC32C crc = new CRC32C();
        BlockOutput stored = new BlockOutput(file, crc);
        try (OutputStream encrypted = task.encrypt(stored)) {
          encrypted.write(smallest.array(), smallest.position(), smallest.remaining());
        }
        int checksum = (int) crc.getValue();
        extents.add(
            new Extent(
                this, bytes, stored.size(), length, checksum, smallest.remaining() < length));
        bytes += stored.size();
      }
    } catch (IOException e) {
      throw failure("write", e);
    }
    liveBlocks += extents.size();
    return extents;
  }

  private ByteBuffer compressIfItPays(ByteBuffer block) throws IOException {
    if (codec == null || block.remaining() < MIN_COMPRESSED_BYTES || untilNextTry-- > 0) {
      return block;
    }
    ByteBuffer compressed = codec.compress(block);
    if (compressed.remaining() > 0.95 * block.remaining()) {
      untilNextTry = BLOCKS_BETWEEN_TRIES;
      return block;
    }
    return compressed;
  }

  /** Leaves the file open, until {@link #closeReader}. */
  void read(Extent extent, byte[] to, int start) {
    try {
      reader = reader != null ? reader : new RandomAccessFile(path.toFile(), "r");
      // A block that is stored as it is goes straight to its place.
      boolean isPlain = !extent.compressed() && extent.storedBytes() == extent.blockBytes();
      ByteBuffer block = ByteBuffer.wrap(to, start, extent.blockBytes());
      ByteBuffer stored =
          isPlain
              ? block
              : ByteBuffer.wrap(storedBytes.apply(extent.storedBytes()), 0, extent.storedBytes());
      reader.seek(extent.position());
      reader.readFully(stored.array(), stored.position(), stored.remaining());
      if (checksum(stored) != extent.checksum()) {
        throw new IOException("it is corrupt (a checksum does not match)");
      }
      stored = decrypt(stored);
      if (extent.compressed()) {
        requireNonNull(codec).decompress(stored, block);
      } else if (stored.array() != to) {
        block.put(stored);
      }
    } catch (EOFException e) {
      throw failure("read", new IOException("it is truncated", e));
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  private ByteBuffer decrypt(ByteBuffer stored) throws IOException {
    InputStream source =
        new ByteArrayInputStream(stored.array(), stored.position(), stored.remaining());
    try (InputStream decrypted = task.decrypt(source)) {
      return decrypted == source ? stored : ByteBuffer.wrap(decrypted.readAllBytes());
    }
  }

  void closeReader() {
    RandomAccessFile open = reader;
    reader = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  /** Counts one block as no longer needed, and says whether it was the last. */
  boolean releaseBlock() {
    return --liveBlocks == 0;
  }

  void delete() {
    closeReader();
    // A file that cannot be deleted must not fail a finished sort; its directory goes with the job.
    var unused = path.toFile().delete();
  }

  private UncheckedIOException failure(String verb, IOException cause) {
    return new UncheckedIOException(
        "Sortie could not " + verb + " its spill file " + path + ": " + cause.getMessage(), cause);
  }

  private static int checksum(ByteBuffer stored) {
    CRC32C crc = new CRC32C();
    crc.update(stored.array(), stored.position(), stored.remaining());
    return (int) crc.getValue();
  }
}
