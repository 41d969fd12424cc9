package dev.sortie.arrow.internal.store;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.framing.CompressionTrials;
import dev.sortie.arrow.internal.framing.CorruptFrameException;
import dev.sortie.arrow.internal.framing.Framing;
import java.io.BufferedOutputStream;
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
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Blocks on disk. Each is compressed, {@linkplain Framing framed} and encrypted alone, so they can
 * be read in any order.
 */
@SuppressWarnings("ByteBufferBackingArray") // They are all from ByteBuffer.wrap.
final class SpillFile {
  /** A codec's buffers and headers cost more than a smaller block could save. */
  private static final int MIN_COMPRESSED_BYTES = 1 << 10;

  private static final double WORST_RATIO = 0.95;
  private static final int BLOCKS_BETWEEN_TRIALS = 31;

  private final TaskServices task;
  private final Path path;
  private final @Nullable SpillCodec codec;
  private final ReusedBuffer storedBytes;
  private final CompressionTrials<SpillCodec> trials =
      new CompressionTrials<>(BLOCKS_BETWEEN_TRIALS);
  private @Nullable RandomAccessFile reader;
  private long bytes;
  private int liveBlocks;

  /**
   * Where one block's frame is.
   *
   * @param label drawn for this frame, so that no other passes for it, as one that is appended
   *     after something has deleted the file would
   */
  record Extent(
      SpillFile file,
      long position,
      long label,
      int storedBytes,
      boolean compressed,
      int blockBytes) {}

  /** Counts one block's bytes on their way to a file, which it leaves open. */
  private static final class BlockOutput extends DataOutputStream {
    BlockOutput(OutputStream file) {
      super(file);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  /**
   * The next so many bytes of a file, which it leaves open. A cipher reads up to their end. Neither
   * the JDK nor Arrow, which is all that this module may use, has such a stream.
   */
  private static final class BlockInput extends InputStream {
    private final RandomAccessFile file;
    private int left;

    BlockInput(RandomAccessFile file, int bytes) {
      this.file = file;
      left = bytes;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] to, int start, int length) throws IOException {
      int read = left == 0 ? -1 : file.read(to, start, Math.min(length, left));
      left -= Math.max(0, read);
      return read;
    }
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
        ByteBuffer body = compressIfItPays(block);
        BlockOutput stored = new BlockOutput(file);
        long label = ThreadLocalRandom.current().nextLong();
        try (OutputStream encrypted = task.encrypt(stored)) {
          Framing.write(encrypted, ByteBuffer.allocate(Long.BYTES).putLong(label).array(), body);
        }
        boolean compressed = body.remaining() < length;
        extents.add(new Extent(this, bytes, label, stored.size(), compressed, length));
        bytes += stored.size();
      }
    } catch (IOException e) {
      throw failure("write", e);
    }
    liveBlocks += extents.size();
    return extents;
  }

  private ByteBuffer compressIfItPays(ByteBuffer block) {
    if (codec == null || block.remaining() < MIN_COMPRESSED_BYTES) {
      return block;
    }
    ByteBuffer[] compressed = {block};
    ToIntFunction<SpillCodec> attempt =
        method -> {
          try {
            compressed[0] = method.compress(block);
          } catch (IOException e) {
            throw failure("write", e);
          }
          return compressed[0].remaining();
        };
    return trials.compress(block.remaining(), WORST_RATIO, () -> List.of(codec), attempt) == null
        ? block
        : compressed[0];
  }

  /** Leaves the file open, until {@link #closeReader}. */
  void read(Extent extent, byte[] to, int start) {
    ByteBuffer block = ByteBuffer.wrap(to, start, extent.blockBytes());
    try {
      ByteBuffer body = readBody(extent, block);
      if (extent.compressed()) {
        requireNonNull(codec).decompress(body, block);
      }
    } catch (EOFException e) {
      throw failure("read", new IOException("it is truncated", e));
    } catch (CorruptFrameException e) {
      throw failure("read", new IOException("it is corrupt (" + e.getMessage() + ")", e));
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  /** A block that is stored as it is goes straight to its place. */
  private ByteBuffer readBody(Extent extent, ByteBuffer block) throws IOException {
    reader = reader != null ? reader : new RandomAccessFile(path.toFile(), "r");
    reader.seek(extent.position());
    IntFunction<ByteBuffer> room =
        length ->
            length == block.remaining()
                ? block
                : ByteBuffer.wrap(storedBytes.apply(length), 0, length);
    try (InputStream frame = task.decrypt(new BlockInput(reader, extent.storedBytes()))) {
      ByteBuffer label = ByteBuffer.allocate(Long.BYTES);
      ByteBuffer body = Framing.read(frame, label.array(), room);
      if (body == null) {
        throw new EOFException();
      }
      if (label.getLong() != extent.label()) {
        throw new CorruptFrameException("it holds another block");
      }
      return body;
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
}
