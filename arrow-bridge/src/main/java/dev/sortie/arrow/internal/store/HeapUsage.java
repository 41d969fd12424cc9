package dev.sortie.arrow.internal.store;

/**
 * What a store holds on the heap, against what it has been granted. The store's lock guards the
 * counts. The methods that may call the memory manager must be called without it.
 */
final class HeapUsage {
  /** Held without asking, so that a task with no memory left still spills many blocks at once. */
  static final long FREE_BYTES = 1 << 20;

  /** What a block costs even on disk: its handle, and its place in a file and in a queue. */
  private static final long HANDLE_BYTES = 192;

  private final Object lock;
  private final MemoryGrant account;
  private final HeapBlocks blocks;

  /** Of handles, and of what the operator holds outside the store. */
  private long otherBytes;

  private boolean closed;

  HeapUsage(Object lock, ExecutionMemory pool, HeapBlocks blocks) {
    this.lock = lock;
    this.blocks = blocks;
    account = new MemoryGrant(pool);
  }

  void addHandles(int count) {
    add(count * HANDLE_BYTES);
  }

  void add(long bytes) {
    synchronized (lock) {
      otherBytes += bytes;
    }
  }

  long heldBytes() {
    synchronized (lock) {
      return blocks.bytes() + otherBytes;
    }
  }

  private long chargedBytes() {
    synchronized (lock) {
      return closed ? 0 : Math.max(0, heldBytes() - FREE_BYTES);
    }
  }

  /** Below zero if it has been granted more than it holds. */
  long missingBytes() {
    synchronized (lock) {
      return chargedBytes() - account.granted();
    }
  }

  void askFor(long bytes) {
    account.acquire(bytes);
  }

  /** Asks for as much in all, and says whether it has that. */
  boolean canHold(long bytes) {
    return account.cover(() -> bytes - FREE_BYTES);
  }

  /** Gives back what it does not need, and returns how much. */
  long release() {
    return account.releaseBeyond(chargedBytes(), 0);
  }

  /** The same, but only once that is worth a call. */
  void trim() {
    account.trimTo(chargedBytes());
  }

  /** From now on nothing is charged. The caller holds the lock. */
  void end() {
    closed = true;
  }

  void close() {
    account.close();
  }
}
