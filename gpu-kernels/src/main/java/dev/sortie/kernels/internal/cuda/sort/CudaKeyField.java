package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * One unsigned number of a key, as fields.cuh defines.
 *
 * @param column with device addresses
 */
public record CudaKeyField(Type type, DeviceKeys values, int stride, Column column) {

  /** In the order of FieldType in fields.cuh. */
  enum Type {
    NULL_FLAG(0),
    NUMBER(1),
    BINARY(2),
    LENGTH(3);

    private final int code;

    Type(int code) {
      this.code = code;
    }
  }

  public static List<CudaKeyField> of(KeyColumn key, Column column, boolean nullable) {
    List<CudaKeyField> fields = new ArrayList<>();
    long values = column.values();
    boolean descending = key.descending();
    if (nullable) {
      fields.add(
          new CudaKeyField(
              Type.NULL_FLAG, new DeviceKeys(0, 1, key.nullsFirst() ? 1 : 0, 0), 1, column));
    }
    if (column.isVariable()) {
      DeviceKeys bytes = DeviceKeys.of(values, Integer.BYTES, KeyColumn.Kind.UNSIGNED, descending);
      fields.add(new CudaKeyField(Type.BINARY, bytes, 1, column));
      fields.add(new CudaKeyField(Type.LENGTH, bytes, 1, column));
    } else if (column.width() > Long.BYTES) {
      DeviceKeys high = DeviceKeys.of(values + Long.BYTES, Long.BYTES, key.kind(), descending);
      DeviceKeys low = DeviceKeys.of(values, Long.BYTES, KeyColumn.Kind.UNSIGNED, descending);
      fields.add(new CudaKeyField(Type.NUMBER, high, 2, column));
      fields.add(new CudaKeyField(Type.NUMBER, low, 2, column));
    } else {
      DeviceKeys numbers = DeviceKeys.of(values, column.width(), key.kind(), descending);
      fields.add(new CudaKeyField(Type.NUMBER, numbers, 1, column));
    }
    return fields;
  }

  /** The struct for comparing rows, in which the field takes at most {@code bytes}. */
  KernelStruct slots(int bytes) {
    return slots(bytes, 0, 0, 0);
  }

  /** The struct for encoding words. */
  KernelStruct slots(int bytes, long minimum, int droppedBits, int bits) {
    return KernelStruct.of(type.code)
        .add(values.slots())
        .add(stride, column.validity(), column.offsets(), bytes, minimum, droppedBits, bits);
  }

  /** Puts fields on the device for a kernel that needs no survey of them. */
  public static long put(DeviceWork work, List<CudaKeyField> fields) {
    KernelStruct table = new KernelStruct();
    fields.forEach(field -> table.add(field.slots(field.values().width())));
    return work.put(table);
  }
}
