package dev.sortie.arrow.internal;

import org.jspecify.annotations.Nullable;

/** A block in a {@link BlockStore}, with what planning a run needs to know without reading it. */
final class StoredBlock {
  final int rows;
  final int[] variableBytes;

  // One of these is set until the block is freed. The store's lock guards them.
  byte @Nullable [] onHeap;
  SpillFile.@Nullable Extent onDisk;

  StoredBlock(byte[] block, BlockFormat format) {
    rows = BlockFormat.rows(block);
    variableBytes = format.variableBytes(block);
    onHeap = block;
  }
}
