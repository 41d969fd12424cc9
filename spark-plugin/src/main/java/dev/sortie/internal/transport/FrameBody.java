package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.store.BlockStore;

/**
 * The body of a frame, before it is in one piece.
 *
 * @param writer puts it together where it is to wait, and is valid until the next body is made
 */
record FrameBody(boolean isCompressed, int length, BlockStore.BlockAccess writer) {
  static FrameBody copyOf(boolean isCompressed, byte[] array, int start, int length) {
    return new FrameBody(
        isCompressed, length, (to, at) -> System.arraycopy(array, start, to, at, length));
  }
}
