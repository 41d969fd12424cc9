package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.cuda.sort.ArraySort;
import dev.sortie.kernels.internal.cuda.sort.CudaKeyField;
import dev.sortie.kernels.internal.cuda.sort.DeviceKeys;
import dev.sortie.kernels.internal.cuda.sort.FieldRange;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.List;

/** Groups the rows of a table on the device by partition. */
final class Partitions {
  private Partitions() {}

  /** Takes memory for each row's number of smaller bounds, and fills it. */
  static long idsByRange(
      DeviceWork work, DeviceTable table, List<KeyColumn> keys, DeviceTable bounds) {
    List<CudaKeyField> rowFields = new ArrayList<>();
    List<CudaKeyField> boundFields = new ArrayList<>();
    for (int k = 0; k < keys.size(); k++) {
      KeyColumn key = keys.get(k);
      Column column = table.columns().get(key.column());
      Column bound = bounds.columns().get(k);
      boolean nullable = column.validity() != 0 || bound.validity() != 0;
      rowFields.addAll(CudaKeyField.of(key, column, nullable));
      boundFields.addAll(CudaKeyField.of(key, bound, nullable));
    }
    long ids = work.take((long) Integer.BYTES * table.rows());
    work.launchOver(
        table.hasLongBinaries(keys) ? Kernel.FIND_PARTITIONS_LONG : Kernel.FIND_PARTITIONS,
        table.rows(),
        KernelStruct.of(CudaKeyField.put(work, rowFields), rowFields.size(), table.rows())
            .add(CudaKeyField.put(work, boundFields), bounds.rows(), ids));
    return ids;
  }

  /** Refuses a column of ids in which one is not that of a partition. */
  static void checkIds(DeviceWork work, Column ids, int rows, int partitions) {
    KeyColumn key = new KeyColumn(0, KeyColumn.Kind.UNSIGNED, false, false);
    long largest = FieldRange.of(work, CudaKeyField.of(key, ids, false), rows).get(0).maximum();
    if (largest >= partitions) {
      throw new IllegalArgumentException(
          "A row has the partition id " + (int) largest + ", but there are " + partitions);
    }
  }

  /** Lists the rows in the order of their ids, and writes where each partition ends. */
  static void group(DeviceWork work, long ids, int rows, int partitions, long out, long ends) {
    ArraySort.argsort(
        work,
        DeviceKeys.words(ids, Integer.BYTES),
        DeviceWork.bitsOf(partitions - 1),
        rows,
        false,
        out);
    work.launchOver(
        Kernel.FIND_ENDS, partitions, KernelStruct.of(ids, out, rows, partitions, ends, 0));
  }
}
