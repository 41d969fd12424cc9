package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.RowSlice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Strings and binaries: ids while the dictionary is open, and then plain values. */
final class BinaryPageValues implements PageValues {
  /** So many values of a first page hint at whether its dictionary is worth building. */
  private static final int SAMPLE = 1000;

  private static final int[] NONE = {};

  private final ChunkDictionary dictionary;
  private final PageLayout layout;
  private final PageScratch scratch;
  private final ByteList plain;
  private BinaryOrder order = new BinaryOrder();
  private @Nullable BinaryIndex index;
  private int[] ids = NONE;
  private int valueCount;
  private int idCount;
  private long idPlainBytes;

  /** The dictionary's size when the page began. */
  private int earlierEntries;

  private boolean sampled;

  /** The first page has hardly repeated a value, so it stays plain until its end shows more. */
  private boolean inDoubt;

  BinaryPageValues(ChunkDictionary dictionary, PageLayout layout, PageScratch scratch) {
    this.dictionary = dictionary;
    this.layout = layout;
    plain = new ByteList(layout.pageBytes() + layout.pageBytes() / 64);
    this.scratch = scratch;
  }

  @Override
  public void add(long base, long[] slots, int from, int to, long binaryBytes) {
    valueCount += to - from;
    int next = dictionary.isOpen() && !inDoubt ? addIds(base, slots, from, to, binaryBytes) : from;
    if (next < to) {
      addPlain(base, slots, next, to, binaryBytes);
    }
    if (!sampled && idCount >= SAMPLE) {
      sampled = true;
      inDoubt = earlierEntries == 0 && dictionary.count() > idCount - idCount / 100;
      if (inDoubt) {
        makePlain();
      }
    }
  }

  /** Returns where it stopped, which is early if the dictionary has closed. */
  private int addIds(long base, long[] slots, int from, int to, long binaryBytes) {
    if (index == null) {
      index = new BinaryIndex(dictionary, layout.dictionaryBytes());
    }
    BinaryIndex known = index;
    if (idCount == 0) {
      known.catchUp(scratch);
      earlierEntries = dictionary.count();
    }
    int needed = idCount + to - from;
    if (needed > ids.length) {
      ids = Arrays.copyOf(ids, needed + needed / 2);
    }
    int stop = known.findAll(base, slots, from, to, ids, idCount);
    idCount += stop - from;
    idPlainBytes += 4L * (stop - from) + binaryBytes - Binaries.totalLength(slots, stop, to);
    if (stop < to) {
      fallBack();
    }
    return stop;
  }

  /** The binaries have no more than so many bytes. */
  private void addPlain(long base, long[] slots, int from, int to, long binaryBytes) {
    byte[] bytes = plain.reserve(4L * (to - from) + binaryBytes);
    int start = plain.size;
    int at = start;
    for (int i = from; i < to; i++) {
      int length = (int) slots[i];
      Binaries.putPlain(base + (slots[i] >>> Integer.SIZE), length, bytes, at);
      at += 4 + length;
    }
    plain.size = at;
    meetPlain(start);
  }

  private void meetPlain(int from) {
    byte[] bytes = plain.array;
    BinaryOrder bounds = order;
    for (int at = from, end = plain.size; at < end; at += 4 + Memory.getInt(bytes, at)) {
      bounds.meet(bytes, at);
    }
  }

  private void fallBack() {
    makePlain();
    dictionary.close();
  }

  /** Rewrites the page so far as plain values, and takes back the entries that it added. */
  private void makePlain() {
    byte[] bytes = plain.reserve(idPlainBytes);
    int[] offsets = dictionary.offsets();
    for (int i = 0; i < idCount; i++) {
      int at = offsets[ids[i]];
      int length = offsets[ids[i] + 1] - at;
      System.arraycopy(dictionary.entries(), at, bytes, plain.size, length);
      plain.size += length;
    }
    meetPlain(0);
    dictionary.truncate(earlierEntries);
    index = null;
    ids = NONE;
    idCount = 0;
    idPlainBytes = 0;
  }

  /** Closes the dictionary if that is sure to happen, and otherwise gives it the page after all. */
  private void settleDoubt() {
    inDoubt = false;
    long base = scratch.body.reserve((long) plain.size + RowSlice.PADDING, 0);
    plain.copyTo(base);
    long[] slots = new long[valueCount];
    scratch.seen.start(valueCount);
    for (int i = 0, at = 0; i < valueCount; i++) {
      int length = Memory.getInt(base + at);
      slots[i] = (at + 4L) << Integer.SIZE | length;
      scratch.seen.add(BinaryIndex.hash(base + at + 4, length), 4 + length);
      at += 4 + length;
    }
    if (scratch.seen.allowsDictionary(layout, plain.size)) {
      long binaryBytes = plain.size - 4L * valueCount;
      clear();
      add(base, slots, 0, slots.length, binaryBytes);
    } else {
      dictionary.close();
    }
  }

  @Override
  public FinishedValues finish(PageScratch scratch) {
    if (inDoubt) {
      settleDoubt();
    }
    if (dictionary.isOpen()) {
      if (idCount == 0) {
        earlierEntries = dictionary.count();
      }
      ByteList encoded = scratch.encodeIds(ids, idCount, dictionary.count());
      if (layout.keepsDictionary(
          earlierEntries == 0, dictionary.bytes(), encoded.size, idPlainBytes)) {
        meetEntries();
        return order.bounding(encoded, true, dictionary.entries());
      }
      fallBack();
    }
    return order.bounding(plain, false, plain.array);
  }

  /** Compares each entry that the page uses just once. */
  private void meetEntries() {
    boolean[] used = new boolean[dictionary.count()];
    int[] pageIds = ids;
    for (int i = 0, count = idCount; i < count; i++) {
      used[pageIds[i]] = true;
    }
    for (int id = 0; id < used.length; id++) {
      if (used[id]) {
        order.meet(dictionary.entries(), dictionary.offsets()[id]);
      }
    }
  }

  @Override
  public void clear() {
    plain.size = 0;
    valueCount = 0;
    idCount = 0;
    idPlainBytes = 0;
    order = new BinaryOrder();
  }

  @Override
  public long heldBytes() {
    return plain.array.length + 4L * ids.length + (index == null ? 0 : index.heldBytes());
  }
}
