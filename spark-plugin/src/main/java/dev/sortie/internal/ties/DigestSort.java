package dev.sortie.internal.ties;

import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.internal.keys.KeyDigest;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Sorts parts of a tied group in a few passes. Each reads one key, and any cheap ones after it,
 * into a {@link KeyDigest} for each row, and sorts those. Comparisons settle whatever a pass would
 * not repay, and whatever the last leaves tied.
 */
final class DigestSort {
  /** Rows in disorder cost Spark more comparisons each than this. */
  private static final int MAX_PASSES = 5;

  private static final int MIN_ROWS = 64;
  private static final int MIN_ROWS_OF_COSTLY_KEY = 8;

  /** Of parts below {@link #MIN_ROWS}, one in so many is sampled, and speaks for the others. */
  private static final int SMALL_PARTS_PER_SAMPLE = 16;

  /** A pass ends if so many of its first rows agree as far as a digest can tell. */
  private static final int MAX_ALIKE_ROWS = 16;

  /** Room for so many digests is kept from group to group, and taken even if memory is short. */
  private static final int KEPT_ROWS = 1 << 14;

  private final List<SortOrder> order;
  private final @Nullable LaterKey[] keys;
  private final BlockStore store;
  private final KeyDigest digest = new KeyDigest();
  private Digests digests = new Digests(0);
  private int smallParts;
  private boolean smallPartsLookSorted;
  private boolean hasGuessed;

  DigestSort(List<SortOrder> order, BlockStore store) {
    this.order = order;
    this.store = store;
    keys = new LaterKey[order.size()];
  }

  /** Sorts the group's first rows. */
  void sort(ComparisonSort group, int rows) {
    if (!repays(group, 0, rows, 0)) {
      group.sort(0, rows);
      return;
    }
    makeRoom(rows);
    int most = digests.capacity();
    hasGuessed = false;
    for (int first = 0; first < rows; first += most) {
      pass(group, first, 0, Math.min(most, rows - first), 0, 1);
    }
    if (most > KEPT_ROWS) {
      store.reserve(-(long) Digests.BYTES_PER_ROW * most);
      digests = new Digests(0);
    }
    if (hasGuessed || rows > most) {
      // TimSort merges the pieces, and checks a good guess in one comparison a row.
      group.sort(0, rows);
    }
  }

  private void makeRoom(int rows) {
    int held = digests.capacity();
    int room = Math.min(rows, Digests.MAX_ROWS);
    while (room > KEPT_ROWS && !store.canHoldMore((long) Digests.BYTES_PER_ROW * (room - held))) {
      room = (room + 1) / 2;
    }
    if (room > held) {
      store.reserve((long) Digests.BYTES_PER_ROW * (room - held));
      digests = new Digests(room);
    }
  }

  private boolean repays(ComparisonSort group, int from, int to, int key) {
    if (to - from >= MIN_ROWS) {
      return !group.looksSorted(from, to);
    }
    if (to - from < MIN_ROWS_OF_COSTLY_KEY || !key(key).isCostly) {
      return false;
    }
    if (smallParts++ % SMALL_PARTS_PER_SAMPLE == 0) {
      smallPartsLookSorted = group.looksSorted(from, to);
    }
    return !smallPartsLookSorted;
  }

  /** Sorts rows that tie before this key. Their places count from the group's row {@code first}. */
  private void pass(ComparisonSort group, int first, int from, int to, int key, int pass) {
    int endKey = key + 1;
    while (endKey < keys.length && key(endKey).isCheap) {
      endKey++;
    }
    if (!digest(group, first, from, to, key, endKey)) {
      group.sort(first + from, first + to);
      return;
    }
    digests.sort(from, to, group.group.rows(), first);
    for (int start = from, end; start < to; start = end) {
      end = digests.endOfTie(start);
      if (end - start == 1) {
        continue;
      }
      int nextKey = digests.isPartial(start) ? key : endKey;
      if (nextKey == keys.length) {
        group.sortByInput(first + start, first + end);
      } else if (pass < MAX_PASSES && repays(group, first + start, first + end, nextKey)) {
        pass(group, first, start, end, nextKey, pass + 1);
      } else {
        group.sort(first + start, first + end);
      }
    }
  }

  /** Returns false if digests are of no use, or a key fails, which is the comparator's to judge. */
  private boolean digest(ComparisonSort group, int first, int from, int to, int key, int endKey) {
    int[] rows = group.group.rows();
    boolean areAlike = true;
    boolean guessed = false;
    for (int place = from; place < to; place++) {
      digest.begin(place == from);
      if (!write(group.row(rows[first + place]), key, endKey)) {
        return false;
      }
      areAlike &= digest.isPartial() && !digest.differsFromPivot();
      if (areAlike && (place == from + MAX_ALIKE_ROWS || place == to - 1)) {
        return false;
      }
      guessed |= digest.isGuess();
      digests.put(place, digest);
    }
    hasGuessed |= guessed;
    return true;
  }

  private boolean write(UnsafeRow row, int key, int endKey) {
    try {
      for (int i = key; i < endKey && !digest.isPartial(); i++) {
        key(i).write(row, digest);
      }
      return true;
    } catch (Exception e) {
      if (!DeferredFailure.isRepeatable(e)) {
        throw e;
      }
      return false;
    }
  }

  private LaterKey key(int index) {
    LaterKey key = keys[index];
    if (key == null) {
      key = new LaterKey(order.get(index));
      keys[index] = key;
    }
    return key;
  }
}
