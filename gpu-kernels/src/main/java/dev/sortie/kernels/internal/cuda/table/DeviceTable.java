package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.sort.RowKeys;
import dev.sortie.kernels.internal.cuda.table.TableLayout.Region;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * A host table's copy on the device.
 *
 * @param columns with device addresses
 */
record DeviceTable(Table host, List<Column> columns) {

  /** What {@link #upload} takes. */
  static long bytes(Table table) {
    return ScratchAllocator.aligned(new TableLayout(table).bytes());
  }

  static DeviceTable upload(DeviceWork work, Table table) {
    TableLayout layout = new TableLayout(table);
    long address = work.take(layout.bytes());
    byte[] small = new byte[layout.smallBytes()];
    List<Column> columns = new ArrayList<>(table.columns());
    for (Region buffer : layout.buffers()) {
      long at = address + buffer.offset();
      if (buffer.isSmall()) {
        Memory.copy(buffer.host(), small, (int) buffer.offset(), (int) buffer.bytes());
      } else {
        work.stream().upload(buffer.host(), at, buffer.bytes());
      }
      Column c = columns.get(buffer.column());
      columns.set(
          buffer.column(),
          switch (buffer.role()) {
            case VALIDITY -> new Column(c.width(), at, c.offsets(), c.values());
            case OFFSETS -> new Column(c.width(), c.validity(), at, c.values());
            case VALUES, BINARY ->
                new Column(c.width(), c.validity(), c.offsets(), at - (buffer.host() - c.values()));
          });
    }
    work.stream().put(small, 0, address, small.length);
    return new DeviceTable(table, columns);
  }

  int rows() {
    return host.rows();
  }

  boolean hasLongBinaries(List<KeyColumn> keys) {
    return keys.stream()
        .anyMatch(
            key ->
                host.column(key.column()).bytes(rows())
                    > (long) RowKeys.LONG_BINARY_BYTES * rows());
  }
}
