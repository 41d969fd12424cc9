package dev.sortie.kernels.internal.array;

import dev.sortie.kernels.internal.Memory;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Spreads work over the caller and the common pool. */
public final class Cores {
  /** Enough rows to be worth a task, and few enough to stay in a core's cache. */
  public static final int TASK_ROWS = 1 << 15;

  private static final long TASK_BYTES = (long) Long.BYTES * TASK_ROWS;

  public interface RangeTask {
    void run(int from, int to);
  }

  private interface PartCopy {
    void copy(long at, long length);
  }

  private Cores() {}

  public static int count() {
    return Runtime.getRuntime().availableProcessors();
  }

  /** Whether there are several cores, and enough rows to share among them. */
  public static boolean share(int rows) {
    return rows > 2 * TASK_ROWS && count() > 1;
  }

  public static void forEach(int tasks, IntConsumer task) {
    IntStream all = IntStream.range(0, tasks);
    (tasks > 1 && count() > 1 ? all.parallel() : all).forEach(task);
  }

  public static void forRanges(int rows, RangeTask task) {
    forEach(
        (rows + TASK_ROWS - 1) / TASK_ROWS,
        i -> task.run(i * TASK_ROWS, Math.min(rows, (i + 1) * TASK_ROWS)));
  }

  /** As {@link Memory#copyFromArray}, of which one core does a sixth of what a GPU's link takes. */
  public static void copyFromArray(Object array, long byteOffset, long to, long bytes) {
    inParts(bytes, (at, length) -> Memory.copyFromArray(array, byteOffset + at, to + at, length));
  }

  public static void copyToArray(long from, Object array, long byteOffset, long bytes) {
    inParts(bytes, (at, length) -> Memory.copyToArray(from + at, array, byteOffset + at, length));
  }

  private static void inParts(long bytes, PartCopy part) {
    if (bytes <= 2 * TASK_BYTES) {
      part.copy(0, bytes);
      return;
    }
    forEach(
        Math.toIntExact((bytes + TASK_BYTES - 1) / TASK_BYTES),
        i -> part.copy(i * TASK_BYTES, Math.min(TASK_BYTES, bytes - i * TASK_BYTES)));
  }
}
