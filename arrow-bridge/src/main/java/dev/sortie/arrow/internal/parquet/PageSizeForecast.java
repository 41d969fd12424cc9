package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.parquet.PageLayout;
import java.util.ArrayList;
import java.util.List;

/** What rows will take as pages, going by the last that were encoded. */
final class PageSizeForecast {
  /** Of a byte of rows, what one column takes in finished pages and as plain values. */
  private record ColumnShare(double stored, double plain) {}

  private double storedShare = 1;
  private final List<ColumnShare> columns = new ArrayList<>();

  /** The row group must have the pages of all those rows. */
  void learn(long rowBytes, RowGroup group) {
    storedShare = (double) group.storedBytes() / rowBytes;
    columns.clear();
    for (int column = 0; column < group.dictionaries().size(); column++) {
      columns.add(
          new ColumnShare(
              (double) group.storedBytes(column) / rowBytes,
              (double) group.plainBytes(column) / rowBytes));
    }
  }

  boolean hasLearned() {
    return !columns.isEmpty();
  }

  long storedBytes(long rowBytes) {
    return (long) (storedShare * rowBytes);
  }

  /**
   * What parquet-java would count for a row group beyond its stored size, since it takes each
   * column's open page as plain values. A wide column's pages end sooner than a narrow one's.
   */
  long openPageSurplus(PageLayout layout, long rows, long rowBytes) {
    double meanRowBytes = (double) rowBytes / Math.max(1, rows);
    double surplus = 0;
    for (ColumnShare share : columns) {
      long openRows = rows % rowsInPage(layout, share.plain * meanRowBytes);
      surplus += (share.plain - share.stored) * meanRowBytes * openRows;
    }
    return (long) surplus;
  }

  private static long rowsInPage(PageLayout layout, double plainRowBytes) {
    double fewest = Math.min(layout.fewestRows(), PageLayout.LONG_PAGE_BYTES / plainRowBytes);
    double bySize = Math.max(fewest, layout.pageBytes() / plainRowBytes);
    return (long) Math.ceil(Math.min(layout.pageRows(), bySize));
  }
}
