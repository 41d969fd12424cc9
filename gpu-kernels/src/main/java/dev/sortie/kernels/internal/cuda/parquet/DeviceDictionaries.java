package dev.sortie.kernels.internal.cuda.parquet;

import static dev.sortie.kernels.internal.cuda.driver.DeviceWork.roundUp;
import static dev.sortie.kernels.internal.cuda.driver.KernelStruct.halves;

import dev.sortie.kernels.internal.cuda.driver.BufferedUpload;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.PageLayout;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The dictionaries during one call: it uploads them, decides which pages use them, and keeps what
 * they gain apart until the call has succeeded.
 */
final class DeviceDictionaries {
  static final int SLOT_BYTES = 8;

  /** A Job of EnterKnown. */
  private static final int JOB_BYTES = 48;

  private static final int JOB_ENTRIES = 2048;

  private final PageLayout layout;
  private final List<ChunkDictionary> dictionaries;
  private final int[] open;
  private final long[] deviceEntries;
  private final long[] deviceOffsets;
  private final int[] addedBytes;
  private final BitSet closing = new BitSet();
  private final BitSet pagesWithIds = new BitSet();
  private long newEntryBytes;

  DeviceDictionaries(PageLayout layout, List<ChunkDictionary> dictionaries) {
    this.layout = layout;
    this.dictionaries = dictionaries;
    int columns = dictionaries.size();
    open = IntStream.range(0, columns).filter(i -> dictionaries.get(i).isOpen()).toArray();
    deviceEntries = new long[columns];
    deviceOffsets = new long[columns];
    addedBytes = new int[columns];
  }

  boolean isAnyOpen() {
    return open.length > 0;
  }

  long uploadedBytes() {
    return ChunkDictionary.PADDING
        + IntStream.of(open).mapToLong(column -> entryBytes(column) + offsetBytes(column)).sum();
  }

  /** Rounded up, to align what follows. */
  private long entryBytes(int column) {
    return roundUp(dictionaries.get(column).bytes(), 4);
  }

  private long offsetBytes(int column) {
    return width(column) == 0 ? 4L * dictionaries.get(column).count() : 0;
  }

  private int width(int column) {
    return layout.columns().get(column).plainWidth();
  }

  /** Enough even if all the values are new. */
  long tableSlots(int column, long values) {
    ChunkDictionary dictionary = dictionaries.get(column);
    return dictionary.isOpen() ? (dictionary.count() + values) * 3 / 2 + 1 : 0;
  }

  long leastTableBytes() {
    return IntStream.of(open).mapToLong(column -> SLOT_BYTES * tableSlots(column, 0)).sum();
  }

  long jobBytes() {
    return JOB_BYTES
        * IntStream.of(open).mapToLong(i -> dictionaries.get(i).count() / JOB_ENTRIES + 1).sum();
  }

  void upload(BufferedUpload upload) {
    for (int column : open) {
      deviceEntries[column] = upload.position();
      upload.append(dictionaries.get(column).entries(), 0, entryBytes(column));
      deviceOffsets[column] = upload.position();
      upload.append(dictionaries.get(column).offsets(), 0, offsetBytes(column));
    }
    upload.send();
  }

  void enterKnown(DeviceWork work, DevicePages pages, long memory) {
    KernelStruct jobs = new KernelStruct();
    int count = 0;
    for (int column : open) {
      int entries = dictionaries.get(column).count();
      for (int first = 0; first < entries; first += JOB_ENTRIES, count++) {
        jobs.add(pages.dictionaryTable(column))
            .add(deviceEntries[column], deviceOffsets[column], width(column))
            .add(halves(first, Math.min(entries, first + JOB_ENTRIES)));
      }
    }
    if (count > 0) {
      work.launch(Kernel.ENTER_KNOWN, count, KernelStruct.of(work.put(jobs), memory));
    }
  }

  /** Waits to learn what each page would add, and gives ids to those that may have them. */
  void packIds(DeviceWork work, DevicePages pages, long memory) {
    List<PageReport> reports = pages.reports(work);
    int[] counts = dictionaries.stream().mapToInt(ChunkDictionary::count).toArray();
    KernelStruct idPages = new KernelStruct();
    for (int page = 0; page < pages.count(); page++) {
      PageCut cut = pages.cut(page);
      int column = cut.column();
      ChunkDictionary dictionary = dictionaries.get(column);
      if (!dictionary.isOpen() || closing.get(column)) {
        continue;
      }
      PageReport report = reports.get(page);
      int bits = DeviceWork.bitsOf(Math.max(0, counts[column] + report.newEntries() - 1));
      long entryBytes = (long) dictionary.bytes() + addedBytes[column] + report.newEntryBytes();
      // Runs of one id would be shorter, but only where so few entries win anyway.
      int groups = DeviceWork.divideUp(cut.values(), 8);
      long idBytes = 1L + DeviceWork.divideUp(groups, 63) + (long) groups * bits;
      if (!layout.keepsDictionary(counts[column] == 0, entryBytes, idBytes, cut.plainBytes())) {
        closing.set(column);
        continue;
      }
      pagesWithIds.set(page);
      idPages.add(
          pages.address(page), halves(counts[column], bits), pages.output() + newEntryBytes);
      counts[column] += report.newEntries();
      addedBytes[column] += report.newEntryBytes();
      newEntryBytes += report.newEntryBytes();
    }
    if (pagesWithIds.isEmpty()) {
      return;
    }
    KernelStruct arguments = KernelStruct.of(work.put(idPages), memory);
    if (newEntryBytes > 0) {
      work.stream().zero(pages.output(), newEntryBytes);
      work.launch(Kernel.NUMBER_ENTRIES, pagesWithIds.cardinality(), arguments);
    }
    work.launch(Kernel.PACK_IDS, pagesWithIds.cardinality(), arguments);
  }

  long newEntryBytes() {
    return newEntryBytes;
  }

  boolean hasIds(int page) {
    return pagesWithIds.get(page);
  }

  /** The new entries lie one column after another. */
  void commit(long newEntries) {
    long address = newEntries;
    for (int column : open) {
      dictionaries.get(column).append(address, addedBytes[column]);
      address += addedBytes[column];
      if (closing.get(column)) {
        dictionaries.get(column).close();
      }
    }
  }
}
