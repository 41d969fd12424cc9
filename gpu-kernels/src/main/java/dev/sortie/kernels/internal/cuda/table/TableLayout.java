package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import java.util.ArrayList;
import java.util.List;

/**
 * Where each buffer of a host table lies in one block of device memory. The small buffers come
 * first, so that they can travel together.
 */
final class TableLayout {
  private static final int SMALL_BYTES = 4096;
  private static final int ALIGNMENT = 32;

  enum Role {
    VALIDITY,
    OFFSETS,
    VALUES,
    BINARY
  }

  /** A binary's address on the host is that of its first row. */
  record Region(int column, Role role, long host, long bytes, long offset) {
    boolean isSmall() {
      return bytes <= SMALL_BYTES;
    }
  }

  private final List<Region> buffers = new ArrayList<>();
  private final int smallBytes;
  private long bytes;

  TableLayout(Table table) {
    place(table, true);
    smallBytes = Math.toIntExact(bytes);
    place(table, false);
  }

  /** The bytes of some rows in any buffer but a binary. */
  private static long bytesOf(Role role, Column column, int rows) {
    return switch (role) {
      case VALIDITY -> DeviceWork.roundUp(rows, Long.SIZE) / Byte.SIZE;
      case OFFSETS -> Integer.BYTES * (rows + 1L);
      case VALUES, BINARY -> (long) column.width() * rows;
    };
  }

  private void place(Table table, boolean small) {
    int rows = table.rows();
    for (int c = 0; c < table.columns().size(); c++) {
      Column column = table.column(c);
      if (column.validity() != 0) {
        place(c, Role.VALIDITY, column.validity(), bytesOf(Role.VALIDITY, column, rows), small);
      }
      if (column.isVariable()) {
        int origin = column.offset(0);
        place(c, Role.OFFSETS, column.offsets(), bytesOf(Role.OFFSETS, column, rows), small);
        place(c, Role.BINARY, column.values() + origin, column.offset(rows) - origin, small);
      } else {
        place(c, Role.VALUES, column.values(), bytesOf(Role.VALUES, column, rows), small);
      }
    }
  }

  private void place(int column, Role role, long host, long length, boolean small) {
    Region buffer = new Region(column, role, host, length, bytes);
    if (buffer.isSmall() == small) {
      buffers.add(buffer);
      bytes += DeviceWork.roundUp(length + Column.PADDING, ALIGNMENT);
    }
  }

  List<Region> buffers() {
    return buffers;
  }

  int smallBytes() {
    return smallBytes;
  }

  long bytes() {
    return bytes;
  }
}
