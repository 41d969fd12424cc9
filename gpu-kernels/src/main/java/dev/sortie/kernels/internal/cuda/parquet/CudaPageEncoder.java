package dev.sortie.kernels.internal.cuda.parquet;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.cuda.driver.BufferedUpload;
import dev.sortie.kernels.internal.cuda.driver.DeviceMeter;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.PageSink;
import dev.sortie.kernels.internal.parquet.RowSlice;
import dev.sortie.kernels.internal.table.DevicePageEncoder;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.List;

/**
 * Runs the steps of a call. It waits for the GPU four times: for the pages' cuts, for their new
 * dictionary entries, for their sizes, and for their bodies.
 */
public final class CudaPageEncoder implements DevicePageEncoder {
  /** The kernels count in 32 bits, and a byte of a row can become four in a page. */
  private static final long MOST_ROW_BYTES = 1 << 29;

  private static final long MOST_DEVICE_BYTES = Integer.MAX_VALUE;

  /** For the alignment of what a call takes. */
  private static final int FIXED_BYTES = 64 << 10;

  /** For the structs and the padding of a column's page, however few its rows. */
  private static final int COLUMN_BYTES = 1 << 10;

  private final DeviceMeter meter;
  private final long budget;
  private final PageLayout layout;
  private final Scratch transfer;
  private final StoredPages stored;

  /** Only the GPU finds out what the pages need, so this learns from each call that ran short. */
  private double pageBytesPerRowByte = DEVICE_BYTES_PER_ROW_BYTE - 1;

  public CudaPageEncoder(DeviceMeter meter, long budget, PageLayout layout, Scratch transfer) {
    this.meter = meter;
    this.budget = budget;
    this.layout = layout;
    this.transfer = transfer;
    stored = new StoredPages(meter, layout, transfer);
  }

  @Override
  public void encode(RowSlice rows, List<ChunkDictionary> dictionaries, PageSink sink) {
    stored.close();
    if (layout.columns().isEmpty()) {
      return;
    }
    PageCutter cutter = new PageCutter(layout, rows);
    DeviceDictionaries known = new DeviceDictionaries(layout, dictionaries);
    requireAtMost(cutter.rowBytes(), MOST_ROW_BYTES, "rows");
    long inputBytes = FIXED_BYTES + cutter.deviceBytes() + known.uploadedBytes();
    long leastBytes = (long) COLUMN_BYTES * layout.columns().size() + known.leastTableBytes();
    long forecast = leastBytes + (long) (pageBytesPerRowByte * cutter.rowBytes());
    long room = Math.max(0, Math.min(forecast, Math.min(budget, MOST_DEVICE_BYTES) - inputBytes));
    // A call may not ask for memory while it holds some, so one that runs short starts again.
    long needed = attempt(cutter, known, inputBytes, room);
    if (needed > room) {
      pageBytesPerRowByte = 1.125 * (needed - leastBytes) / cutter.rowBytes();
      if (attempt(cutter, known, inputBytes, needed) > needed) {
        throw new IllegalStateException("The GPU cut the same rows into other pages");
      }
    }
    stored.give(rows, known, sink);
  }

  /** Returns what the pages need, and has made them unless that is more than their room. */
  private long attempt(PageCutter cutter, DeviceDictionaries known, long inputBytes, long room) {
    requireAtMost(inputBytes + room, MOST_DEVICE_BYTES, "device memory");
    return meter.call(
        inputBytes + room,
        work -> {
          // The known entries must lie below the pages, and not at the very start.
          long memory = work.take(1);
          List<PageCut> cuts =
              meter.copying(
                  work,
                  () -> {
                    known.upload(
                        new BufferedUpload(
                            work, meter, transfer, work.take(known.uploadedBytes())));
                    return cutter.cut(work);
                  });
          DevicePages pages = new DevicePages(layout, cuts, known);
          if (pages.deviceBytes() <= room) {
            pages.allocate(work, cutter);
            makePages(work, cutter, known, pages, memory);
          }
          return pages.deviceBytes();
        });
  }

  private void makePages(
      DeviceWork work,
      PageCutter cutter,
      DeviceDictionaries known,
      DevicePages pages,
      long memory) {
    KernelStruct arguments =
        KernelStruct.of(pages.table(), pages.count()).add(cutter.deviceRows()).add(memory);
    int valueBlocks = pages.parts(work) * pages.count();
    work.launch(Kernel.SPLIT_ROWS, pages.count(), arguments);
    // Each page also has a block for its levels, and one for its bounds.
    work.launch(Kernel.WRITE_PLAIN, valueBlocks + 2 * pages.count(), arguments);
    if (known.isAnyOpen()) {
      known.enterKnown(work, pages, memory);
      work.launch(Kernel.ENTER_VALUES, valueBlocks, arguments);
      work.launch(Kernel.COUNT_ENTRIES, valueBlocks, arguments);
      known.packIds(work, pages, memory);
    }
    stored.download(work, pages, known.newEntryBytes());
  }

  private static void requireAtMost(long bytes, long most, String what) {
    if (bytes > most) {
      throw new DeviceException(
          DeviceException.FaultKind.OUT_OF_MEMORY,
          "A call for Parquet pages has " + bytes + " bytes of " + what + ", but may have " + most);
    }
  }

  @Override
  public void close() {
    stored.close();
  }
}
