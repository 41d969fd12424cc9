package dev.sortie.kernels.internal.cuda.parquet;

import dev.sortie.kernels.internal.CountedMemory;
import dev.sortie.kernels.internal.cuda.driver.DeviceMeter;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.parquet.EncodedPage;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.PageSink;
import dev.sortie.kernels.internal.parquet.RowSlice;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has stored.cuh compress and gather the last call's pages, and holds them on the host. */
final class StoredPages implements AutoCloseable {
  private final DeviceMeter meter;
  private final PageLayout layout;
  private final Scratch transfer;
  private List<PageCut> cuts = List.of();
  private List<PageReport> reports = List.of();
  private long newEntries;
  private long bodies;

  /** Holds the pages if the transfer buffer cannot. */
  private @Nullable CountedMemory overflow;

  StoredPages(DeviceMeter meter, PageLayout layout, Scratch transfer) {
    this.meter = meter;
    this.layout = layout;
    this.transfer = transfer;
  }

  void download(DeviceWork work, DevicePages pages, long newEntryBytes) {
    if (layout.snappy()) {
      compress(work, pages);
    }
    work.launch(
        Kernel.GATHER_PAGES,
        pages.count(),
        KernelStruct.of(pages.table(), layout.snappy() ? 1 : 0, pages.outputCounter())
            .add(pages.output() + newEntryBytes));
    cuts = IntStream.range(0, pages.count()).mapToObj(pages::cut).toList();
    reports = pages.reports(work);
    long bytes = newEntryBytes + reports.stream().mapToLong(PageReport::storedBytes).sum();
    if (bytes > transfer.bytes()) {
      overflow = new CountedMemory(bytes);
    }
    newEntries = overflow == null ? transfer.address() : overflow.address;
    bodies = newEntries + newEntryBytes;
    meter.copy(work, () -> work.stream().download(pages.output(), newEntries, bytes));
  }

  private static void compress(DeviceWork work, DevicePages pages) {
    KernelStruct pieces = new KernelStruct();
    int count = 0;
    for (int page = 0; page < pages.count(); page++) {
      int mostPieces = work.tiles(Kernel.COMPRESS_PAGES, pages.mostBytes(page));
      for (int piece = 0; piece < mostPieces; piece++, count++) {
        pieces.add(KernelStruct.halves(page, piece));
      }
    }
    work.launch(Kernel.COMPRESS_PAGES, count, KernelStruct.of(pages.table(), work.put(pieces)));
  }

  void give(RowSlice rows, DeviceDictionaries dictionaries, PageSink sink) {
    dictionaries.commit(newEntries);
    for (int page = 0; page < cuts.size(); page++) {
      PageCut cut = cuts.get(page);
      PageReport report = reports.get(page);
      sink.accept(
          cut.column(),
          new EncodedPage(
              bodies + report.storedAt(),
              report.storedBytes(),
              report.rawBytes(),
              layout.snappy(),
              dictionaries.hasIds(page),
              report.summary(layout.columns().get(cut.column()), cut, rows)));
    }
  }

  @Override
  public void close() {
    if (overflow != null) {
      overflow.close();
      overflow = null;
    }
  }
}
