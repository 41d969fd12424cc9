package dev.sortie.internal.groups;

import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.internal.keys.KeyEvaluator;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/**
 * Finds the groups that have just one wanted row, with a table from the hash of a group's key to
 * the row that leads it. Under a limit of 1, a later row beats the leader or loses to it. In any
 * other case, such as a shared rank or two groups with one hash, only a sort can decide.
 */
final class GroupLeaders {
  /** No other row so far is in its group, but those that it has beaten. */
  static final byte LEADING = 0;

  static final byte BEATEN = 1;
  static final byte UNDECIDED = 2;

  private static final int FIRST_ROWS = 256;

  /** Its hash, the place of its keys, and its fate. */
  private static final int BYTES_A_ROW = Integer.BYTES + Long.BYTES + 1;

  private final BlockStore account;
  private final GroupLimit limit;
  private final UnsafeProjection grouping;
  private final KeyEvaluator ranking;
  private final KeyCopies keys;
  private final UnsafeRow leadersGroup;
  private final UnsafeRow leadersRanking;
  private final UnsafeRow rivalsGroup;
  private final UnsafeRow rivalsRanking;
  private int[] hashes = new int[0];
  private long[] places = new long[0];
  private byte[] fates = new byte[0];

  /** Each is 0, or a hash that is not 0, above the number of a row. */
  private long[] slots = new long[0];

  private int rows;
  private int judgedRows;
  private int undecidedRows;
  private int usedSlots;

  /** Written only so that the compiler keeps the reads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  GroupLeaders(GroupLimit limit, BlockStore account) {
    this.account = account;
    this.limit = limit;
    grouping = limit.grouping();
    ranking = KeyEvaluator.of(limit.rankingKeys(), 0);
    keys = new KeyCopies(account);
    leadersGroup = new UnsafeRow(limit.groupKeys());
    rivalsGroup = new UnsafeRow(limit.groupKeys());
    leadersRanking = new UnsafeRow(limit.rankingKeys().size());
    rivalsRanking = new UnsafeRow(limit.rankingKeys().size());
  }

  /** Rows are numbered from 0, as they come. */
  void add(InternalRow row) {
    if (rows == fates.length) {
      int more = Math.max(FIRST_ROWS, rows);
      account.reserve((long) BYTES_A_ROW * more);
      hashes = Arrays.copyOf(hashes, rows + more);
      places = Arrays.copyOf(places, rows + more);
      fates = Arrays.copyOf(fates, rows + more);
    }
    UnsafeRow group = grouping.apply(row);
    long hash =
        XXH64.hashUnsafeWords(
            group.getBaseObject(), group.getBaseOffset(), group.getSizeInBytes(), 0);
    hashes[rows] = (int) hash | Integer.MIN_VALUE;
    if (limit.lastRank() == 1) {
      places[rows] = keys.add(group, ranking.evaluate(row));
    }
    rows++;
  }

  /** Judges the rows that have been added. */
  void judge() {
    while (2L * (usedSlots + rows - judgedRows) > slots.length) {
      grow();
    }
    prefetch();
    for (; judgedRows < rows; judgedRows++) {
      int hash = hashes[judgedRows];
      int slot = find(hash);
      boolean isFirst = slots[slot] == 0;
      usedSlots += isFirst ? 1 : 0;
      if (isFirst || takesLead(judgedRows, (int) slots[slot])) {
        slots[slot] = (long) hash << Integer.SIZE | judgedRows;
      }
    }
  }

  /** Reads what judging will, in loops so short that their cache misses overlap. */
  private void prefetch() {
    long sum = 0;
    for (int row = judgedRows; row < rows; row++) {
      sum += slots[hashes[row] & (slots.length - 1)];
    }
    int[] leaders = new int[rows - judgedRows];
    int found = 0;
    for (int row = judgedRows; row < rows && limit.lastRank() == 1; row++) {
      long entry = slots[find(hashes[row])];
      leaders[found] = (int) entry;
      found += entry == 0 ? 0 : 1;
    }
    for (int i = 0; i < found; i++) {
      sum += fates[leaders[i]] + keys.touch(places[leaders[i]]);
    }
    touched = sum;
  }

  private boolean takesLead(int rival, int leader) {
    if (limit.lastRank() == 1 && fates[leader] == LEADING) {
      keys.read(places[leader], leadersGroup, leadersRanking);
      keys.read(places[rival], rivalsGroup, rivalsRanking);
      int order = ranking.ordering().compare(rivalsRanking, leadersRanking);
      boolean sharesRank = order == 0 && limit.ranking().countsPeersAlike();
      if (!sharesRank && rivalsGroup.equals(leadersGroup)) {
        boolean wins = order < 0 || (order == 0 && limit.laterWinsTies());
        fates[wins ? leader : rival] = BEATEN;
        return wins;
      }
    }
    undecidedRows += fates[leader] == LEADING ? 2 : 1;
    fates[leader] = UNDECIDED;
    fates[rival] = UNDECIDED;
    return false;
  }

  private void grow() {
    long[] old = slots;
    int more = Math.max(FIRST_ROWS, old.length);
    account.reserve((long) Long.BYTES * more);
    slots = new long[old.length + more];
    for (long entry : old) {
      if (entry != 0) {
        slots[find((int) (entry >>> Integer.SIZE))] = entry;
      }
    }
  }

  /** The slot that has the hash, or else the empty one where it belongs. */
  private int find(int hash) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    while (slots[slot] != 0 && (int) (slots[slot] >>> Integer.SIZE) != hash) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  int judgedRows() {
    return judgedRows;
  }

  int undecidedRows() {
    return undecidedRows;
  }

  byte fateOf(int row) {
    return fates[row];
  }

  long bytes() {
    return keys.bytes() + (long) BYTES_A_ROW * fates.length + (long) Long.BYTES * slots.length;
  }

  /** Frees all but the fates themselves. It takes no more rows. */
  void finish() {
    keys.clear();
    account.reserve(fates.length - bytes());
    hashes = new int[0];
    places = new long[0];
    slots = new long[0];
  }
}
