package dev.sortie.internal.groups;

import dev.sortie.arrow.internal.store.BlockStore;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Copies of rows' group and ranking keys, each pair after its lengths, in pages that are counted.
 */
final class KeyCopies {
  private static final int FIRST_PAGE_BYTES = 4 << 10;
  private static final int CACHE_LINE_BYTES = 64;

  private final BlockStore account;
  private final List<byte[]> pages = new ArrayList<>();
  private byte[] page = new byte[0];
  private int used;
  private long bytes;

  KeyCopies(BlockStore account) {
    this.account = account;
  }

  /** Returns the place of the two copies. */
  long add(UnsafeRow group, UnsafeRow ranking) {
    int groupBytes = group.getSizeInBytes();
    int needed = Long.BYTES + groupBytes + ranking.getSizeInBytes();
    if (needed > page.length - used) {
      long usual = Math.min(account.pageBytes(), FIRST_PAGE_BYTES + bytes);
      int length = (int) Math.max(needed, usual);
      account.reserve(length);
      bytes += length;
      page = new byte[length];
      pages.add(page);
      used = 0;
    }
    long place = (long) (pages.size() - 1) << Integer.SIZE | used;
    long at = offset(place);
    Platform.putInt(page, at, groupBytes);
    Platform.putInt(page, at + Integer.BYTES, ranking.getSizeInBytes());
    group.writeToMemory(page, at + Long.BYTES);
    ranking.writeToMemory(page, at + Long.BYTES + groupBytes);
    used += needed;
    return place;
  }

  /** Points two rows at the copies. */
  void read(long place, UnsafeRow group, UnsafeRow ranking) {
    byte[] its = pages.get((int) (place >>> Integer.SIZE));
    long at = offset(place);
    int groupBytes = Platform.getInt(its, at);
    group.pointTo(its, at + Long.BYTES, groupBytes);
    ranking.pointTo(its, at + Long.BYTES + groupBytes, Platform.getInt(its, at + Integer.BYTES));
  }

  /** Brings the start of the copies to the processor's cache. The result means nothing. */
  int touch(long place) {
    byte[] its = pages.get((int) (place >>> Integer.SIZE));
    return its[(int) place] + its[Math.min(its.length - 1, (int) place + CACHE_LINE_BYTES)];
  }

  private static long offset(long place) {
    return (long) Platform.BYTE_ARRAY_OFFSET + (int) place;
  }

  long bytes() {
    return bytes;
  }

  void clear() {
    account.reserve(-bytes);
    pages.clear();
    page = new byte[0];
    used = 0;
    bytes = 0;
  }
}
