package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.EncodedPage;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.PageSink;
import dev.sortie.kernels.internal.parquet.PageSummary;

/** Fills one column's pages in one row group, and ends each at its limit. */
final class OpenPage {
  /** Arrays of nulls take no bytes, and a page's header counts its entries in 32 bits. */
  private static final int MAX_ENTRIES = 1 << 28;

  final ChunkDictionary dictionary;
  private final int column;
  private final PageLayout layout;
  private final boolean isBinary;

  /** Of a plain value, without its binary. */
  private final int fixedBits;

  private final PageScratch scratch;
  private final LevelEncoder repetitions;
  private final LevelEncoder definitions;
  private final PageValues values;
  private int rows;
  private long entryCount;
  private long valueCount;
  private long binaryBytes;

  OpenPage(PageLayout layout, int column, ChunkDictionary dictionary, PageScratch scratch) {
    LeafColumn leaf = layout.columns().get(column);
    Conversion conversion = leaf.conversion();
    this.column = column;
    this.dictionary = dictionary;
    this.scratch = scratch;
    this.layout = layout;
    isBinary = conversion == Conversion.BYTES;
    fixedBits = conversion == Conversion.BOOLEAN ? 1 : 8 * (isBinary ? 4 : leaf.plainWidth());
    repetitions = new LevelEncoder(leaf.maxRepetition());
    definitions = new LevelEncoder(leaf.maxDefinition());
    values =
        switch (conversion) {
          case BOOLEAN -> new BooleanValues();
          case BYTES -> new BinaryPageValues(dictionary, layout, scratch);
          case WIDE_DECIMAL -> new WideDecimalValues(leaf.plainWidth());
          default -> new NumberValues(new NumberWords(conversion), dictionary, layout);
        };
  }

  /** Whole rows of some {@link LevelEntries}, which end where the next begin. */
  private record EntryRange(int rows, int endEntry, int endValue, long binaryBytes) {}

  void add(long base, LevelEntries entries, int rowCount, PageSink sink) {
    int present = entries.dropAbsent();
    long binary = isBinary ? Binaries.totalLength(entries.slots, 0, present) : 0;
    if (!isFullWith(rowCount, entries.count, present, binary)) {
      take(base, entries, 0, 0, new EntryRange(rowCount, entries.count, present, binary));
      return;
    }
    for (int entry = 0, value = 0; entry < entries.count; ) {
      EntryRange range = rowsThatFit(entries, entry, value);
      take(base, entries, entry, value, range);
      if (isFullWith(0, 0, 0, 0)) {
        end(sink);
      }
      entry = range.endEntry;
      value = range.endValue;
    }
  }

  private boolean isFullWith(int moreRows, int moreEntries, int moreValues, long moreBinary) {
    long bytes = fixedBits * (valueCount + moreValues) / 8 + binaryBytes + moreBinary;
    return layout.isFull((long) rows + moreRows, bytes) || entryCount + moreEntries >= MAX_ENTRIES;
  }

  private EntryRange rowsThatFit(LevelEntries entries, int firstEntry, int firstValue) {
    int entry = firstEntry;
    int value = firstValue;
    int taken = 0;
    long binary = 0;
    for (; entry < entries.count; entry++) {
      if (entries.startsRow(entry)) {
        if (taken > 0 && isFullWith(taken, entry - firstEntry, value - firstValue, binary)) {
          break;
        }
        taken++;
      }
      if (entries.hasValue(entry)) {
        binary += isBinary ? (int) entries.slots[value] : 0;
        value++;
      }
    }
    return new EntryRange(taken, entry, value, binary);
  }

  private void take(long base, LevelEntries entries, int entry, int value, EntryRange range) {
    int present = range.endValue - value;
    if (entries.repetitionLevel == 0) {
      repetitions.addHighest(range.rows);
    } else {
      repetitions.add(entries.repetitions, entry, range.endEntry, 0, range.rows);
    }
    if (entries.allPresent) {
      definitions.addHighest(present);
    } else {
      definitions.add(entries.definitions, entry, range.endEntry, entries.definitionLevel, present);
    }
    values.add(base, entries.slots, value, range.endValue, range.binaryBytes);
    rows += range.rows;
    entryCount += range.endEntry - entry;
    valueCount += present;
    binaryBytes += range.binaryBytes;
  }

  /** Does nothing if the page has no row. */
  void end(PageSink sink) {
    if (rows == 0) {
      return;
    }
    PageValues.FinishedValues finished = values.finish(scratch);
    int bytes =
        Math.toIntExact((long) repetitions.finish() + definitions.finish() + finished.bytes().size);
    long body = scratch.body.reserve(bytes, 0);
    finished.bytes().copyTo(definitions.copyTo(repetitions.copyTo(body)));
    PageSummary summary =
        new PageSummary(
            repetitions.restart(),
            definitions.restart(),
            binaryBytes,
            finished.min(),
            finished.max());
    values.clear();
    rows = 0;
    entryCount = 0;
    valueCount = 0;
    binaryBytes = 0;
    sink.accept(
        column, new EncodedPage(body, bytes, bytes, false, finished.usesDictionary(), summary));
  }

  /** Its levels, and its values as plain ones. */
  long plainBytes() {
    return fixedBits * valueCount / 8 + binaryBytes + repetitions.bytes() + definitions.bytes();
  }

  long heldBytes() {
    return values.heldBytes() + repetitions.heldBytes() + definitions.heldBytes();
  }
}
