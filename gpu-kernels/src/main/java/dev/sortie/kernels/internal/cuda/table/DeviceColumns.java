package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/**
 * A list of the columns of columns.cuh, on the device, and the sizes of their rows as Spark's.
 *
 * @param address of the list, whose leading columns are the fields of a row
 */
record DeviceColumns(BlockSchema schema, long address, int rows) {
  /** The size of Column in columns.cuh. */
  static final int COLUMN_BYTES = 40;

  /** Each row's size in input order, and the running sum of those in another order. */
  record RowSizes(long sizes, long ends) {}

  /**
   * One entry of the list.
   *
   * @param binaries the column itself, or its dictionary
   */
  static KernelStruct slots(long validity, Column binaries, long ids) {
    return KernelStruct.of(binaries.width(), validity, binaries.offsets(), binaries.values(), ids);
  }

  KernelStruct all() {
    return KernelStruct.of(address, schema.columns());
  }

  KernelStruct fields() {
    return KernelStruct.of(address, schema.rowColumns());
  }

  /**
   * Takes 8 bytes a row.
   *
   * @param count how many rows the order lists
   * @param mostBytes what a larger row adds to the sum
   */
  RowSizes measure(DeviceWork work, long order, int count, int mostBytes) {
    long sizes = work.take((long) Integer.BYTES * rows);
    long ends = work.take((long) Integer.BYTES * rows);
    work.launchOver(Kernel.MEASURE_ROWS, rows, fields().add(rows, schema.leastRowBytes(), sizes));
    RunningSums.write(work, sizes, order, count, mostBytes, ends);
    return new RowSizes(sizes, ends);
  }
}
