package dev.sortie.arrow.internal.codec;

import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** A few keys in native memory of their own, such as range bounds. */
public final class SmallKeyTable implements AutoCloseable {
  private final BufferAllocator allocator;
  private @Nullable ArrowBuf memory;

  public SmallKeyTable(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** The result is valid until the next call. */
  public Table decode(KeyDecoder decoder, List<Block> blocks) {
    long bytes =
        decoder.tableBytes(
            blocks.stream().mapToLong(Block::rows).sum(),
            blocks.stream().mapToLong(decoder::binaryBytes).sum());
    return decoder.decode(blocks, reserve(bytes));
  }

  /** An address for a table that the caller lays out, in place of the last. */
  public long reserve(long bytes) {
    if (memory == null || memory.capacity() < bytes) {
      close();
      memory = allocator.buffer(bytes);
    }
    return memory.memoryAddress();
  }

  @Override
  public void close() {
    if (memory != null) {
      memory.close();
      memory = null;
    }
  }
}
