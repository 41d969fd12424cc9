package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.library.Workspace;

/** Device memory for the length of one call. Unless it is a {@link Stack}, it reuses nothing. */
interface WorkMemory extends Workspace {

  default long mark() {
    return 0;
  }

  /** Releases all that was taken after a mark, or from an address on. */
  default void release(long mark) {}

  /** One block, from which what was taken last is released first. */
  final class Stack implements WorkMemory {
    private final long end;
    private long top;

    Stack(long address, long bytes) {
      top = address;
      end = address + bytes;
    }

    @Override
    public long take(long bytes) {
      long address = Workspace.aligned(top);
      if (address + bytes > end) {
        throw new IllegalStateException(
            "A call needs " + (address + bytes - end) + " more bytes than it reserved");
      }
      top = address + bytes;
      return address;
    }

    @Override
    public long mark() {
      return top;
    }

    @Override
    public void release(long mark) {
      top = mark;
    }
  }
}
