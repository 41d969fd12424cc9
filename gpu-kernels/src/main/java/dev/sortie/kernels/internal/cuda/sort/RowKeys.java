package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The keys of a table on the device, and the plan for the word that fields.cuh makes of them. */
public final class RowKeys {
  /** From this mean length on, a whole warp compares two binaries. */
  public static final int LONG_BINARY_BYTES = 128;

  private final DeviceWork work;
  private final KernelStruct wordFields = new KernelStruct();
  private final KernelStruct comparedFields = new KernelStruct();
  private final boolean hasLongBinaries;
  private final long wordTable;
  private final long comparedTable;
  private int wordFieldCount;
  private int comparedFieldCount;
  private int bits;
  private long keyBytes;
  private boolean complete = true;

  /** Surveys the keys. The columns have device addresses. */
  public RowKeys(
      DeviceWork work,
      List<Column> columns,
      List<KeyColumn> keys,
      int rows,
      boolean hasLongBinaries) {
    this.work = work;
    this.hasLongBinaries = hasLongBinaries;
    List<CudaKeyField> fields = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    for (KeyColumn key : keys) {
      Column column = columns.get(key.column());
      // A column breaks no tie the second time.
      if (seen.add(key.column())) {
        fields.addAll(CudaKeyField.of(key, column, column.validity() != 0));
      }
    }
    List<FieldRange> surveys = FieldRange.of(work, fields, rows);
    for (int i = 0; i < fields.size(); i++) {
      CudaKeyField field = fields.get(i);
      int bytes = field.values().width();
      if (field.type() == CudaKeyField.Type.BINARY) {
        FieldRange lengths = surveys.get(i + 1);
        bytes = (int) (field.values().flip() == 0 ? lengths.maximum() : ~lengths.minimum());
      }
      plan(field, surveys.get(i), bytes);
    }
    wordTable = work.put(wordFields);
    comparedTable = complete ? 0 : work.put(comparedFields);
  }

  private void plan(CudaKeyField field, FieldRange survey, int bytes) {
    int live = survey.liveBits();
    int taken = complete ? Math.min(live, Long.SIZE - bits) : 0;
    if (taken > 0) {
      wordFields.add(
          field.slots(bytes, survey.minimum(), survey.deadLowBits() + live - taken, taken));
      wordFieldCount++;
      bits += taken;
    }
    complete &= taken == live && bytes <= Long.BYTES;
    if (!complete) {
      comparedFields.add(field.slots(bytes));
      comparedFieldCount++;
      keyBytes += bytes;
    }
  }

  /** The live bits of the word. */
  int bits() {
    return bits;
  }

  /** Whether rows whose words tie have equal keys. */
  public boolean isComplete() {
    return complete;
  }

  /** The fields in which rows may differ though their words tie. */
  KernelStruct fields() {
    return KernelStruct.of(comparedTable, comparedFieldCount);
  }

  /** The most bytes that a row has in those fields. */
  long keyBytes() {
    return keyBytes;
  }

  boolean hasLongBinaries() {
    return hasLongBinaries;
  }

  /**
   * Takes memory for the words of some rows, and fills it.
   *
   * @param rows a list of rows, or 0 for the first {@code count}
   */
  DeviceKeys encode(long rows, int count) {
    int width = complete && bits <= Integer.SIZE ? Integer.BYTES : Long.BYTES;
    long words = work.take((long) width * count);
    work.launchOver(
        Kernel.ENCODE_WORDS,
        count,
        KernelStruct.of(wordTable, wordFieldCount, rows, count, words, width));
    return DeviceKeys.words(words, width);
  }
}
