package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.PageLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a page's numbers as words, and looks them up only at its end. One column's hash table then
 * has the cache to itself, however many columns there are.
 */
final class NumberValues implements PageValues {
  private final NumberWords format;
  private final ChunkDictionary dictionary;
  private final PageLayout layout;
  private final ByteList words;
  private @Nullable NumberIndex index;
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;

  NumberValues(NumberWords format, ChunkDictionary dictionary, PageLayout layout) {
    this.format = format;
    this.dictionary = dictionary;
    this.layout = layout;
    words = new ByteList((long) format.wordWidth() * layout.pageRows());
  }

  @Override
  public void add(long base, long[] slots, int from, int to, long binaryBytes) {
    format.convert(slots, from, to);
    int width = format.wordWidth();
    long orderMask = format.orderMask();
    byte[] bytes = words.reserve((long) width * (to - from));
    int at = words.size;
    long min = least;
    long max = greatest;
    for (int i = from; i < to; i++, at += width) {
      Memory.putLong(bytes, at, slots[i]);
      long key = flip(slots[i], orderMask);
      min = Math.min(min, key);
      max = Math.max(max, key);
    }
    words.size = at;
    least = min;
    greatest = max;
  }

  /** Its own inverse. */
  private static long flip(long word, long orderMask) {
    return word ^ (word >> 63 & orderMask);
  }

  @Override
  public FinishedValues finish(PageScratch scratch) {
    int count = words.size / format.wordWidth();
    ByteList ids = dictionary.isOpen() ? encodeIds(count, scratch) : null;
    if (ids == null) {
      dictionary.close();
      index = null;
    }
    return new FinishedValues(
        ids != null ? ids : plain(count, scratch), ids != null, bound(least), bound(greatest));
  }

  /** Null if the dictionary is to close. */
  private @Nullable ByteList encodeIds(int count, PageScratch scratch) {
    // As unsigned, since the difference may overflow.
    boolean isDense =
        count > 0
            && format.orderMask() == 0
            && Long.compareUnsigned(greatest - least, count / 2) < 0;
    if (dictionary.count() == 0 && !isDense && !mayRepeatEnough(count, scratch.seen)) {
      return null;
    }
    if (index == null) {
      index = new NumberIndex();
    }
    NumberIndex known = index;
    int width = format.plainWidth();
    int earlier = dictionary.count();
    // A GPU may have added these.
    for (int id = known.count(); id < earlier; id++) {
      known.idOf(format.wordOfPlain(dictionary.entries(), width * id));
    }
    int[] ids = scratch.ids(count);
    int maxCount = layout.dictionaryBytes() / width;
    boolean fits =
        isDense
            ? known.findAll(
                words,
                format.wordWidth(),
                ids,
                maxCount,
                least,
                scratch.memo((int) (greatest - least) + 1))
            : known.findAll(words, format.wordWidth(), ids, maxCount);
    if (!fits) {
      return null;
    }
    ByteList encoded = scratch.encodeIds(ids, count, known.count());
    if (!layout.keepsDictionary(
        earlier == 0, (long) width * known.count(), encoded.size, (long) width * count)) {
      return null;
    }
    dictionary.reserve(width * (known.count() - earlier));
    for (int id = earlier; id < known.count(); id++) {
      format.putPlain(known.word(id), dictionary.entries(), width * id);
      dictionary.endEntry(width);
    }
    return encoded;
  }

  private boolean mayRepeatEnough(int count, SeenHashes seen) {
    int wordWidth = format.wordWidth();
    int plainWidth = format.plainWidth();
    seen.start(count);
    for (int i = 0; i < count; i++) {
      seen.add(NumberIndex.hash(NumberIndex.wordAt(words.array, wordWidth, i)), plainWidth);
    }
    return seen.allowsDictionary(layout, (long) plainWidth * count);
  }

  private ByteList plain(int count, PageScratch scratch) {
    if (format.isPlain()) {
      return words;
    }
    int width = format.plainWidth();
    scratch.plain.size = 0;
    byte[] bytes = scratch.plain.reserve((long) width * count);
    for (int i = 0; i < count; i++) {
      format.putPlain(Memory.getLong(words.array, Long.BYTES * i), bytes, width * i);
    }
    scratch.plain.size = width * count;
    return scratch.plain;
  }

  private byte[] bound(long key) {
    if (words.size == 0) {
      return NO_BOUND;
    }
    byte[] plain = new byte[2 * Long.BYTES];
    format.putPlain(flip(key, format.orderMask()), plain, 0);
    return Arrays.copyOf(plain, format.plainWidth());
  }

  @Override
  public void clear() {
    words.size = 0;
    least = Long.MAX_VALUE;
    greatest = Long.MIN_VALUE;
  }

  @Override
  public long heldBytes() {
    return words.array.length + (index == null ? 0 : index.heldBytes());
  }
}
