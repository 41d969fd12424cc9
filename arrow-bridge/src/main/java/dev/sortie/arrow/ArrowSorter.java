package dev.sortie.arrow;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.device.GpuRegistry;
import dev.sortie.arrow.internal.library.VectorGather;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Sorts Arrow batches by any of their columns. Ties keep their input order. Several threads may
 * share one sorter, which keeps its working memory until it is closed.
 *
 * <p>Keys may be of any type that has an order: not maps, unions, intervals of several parts, or
 * encoded columns. An extension type sorts as its storage does. All NaNs tie and are largest, the
 * two zeros tie, and strings compare as unsigned bytes. A bad argument throws {@link
 * IllegalArgumentException}.
 */
public final class ArrowSorter implements AutoCloseable {
  /** Larger inputs are sorted in several runs and merged. */
  private static final long NATIVE_BYTES = 1L << 30;

  private final Engine engine = new Engine(NATIVE_BYTES, 0, 1, new Notices() {});
  private final BackendChoice backend;
  private final List<String> gpus;
  private volatile boolean closed;

  private ArrowSorter(BackendChoice backend, List<String> gpus) {
    this.backend = backend;
    this.gpus = gpus;
  }

  /** Sorts on the first usable GPU, and on the CPU if there is none or the input is small. */
  public static ArrowSorter auto() {
    return new ArrowSorter(BackendChoice.AUTO, List.of());
  }

  /** Sorts on the calling thread. */
  public static ArrowSorter cpu() {
    return new ArrowSorter(BackendChoice.CPU, List.of());
  }

  /** Sorts on the GPU of this CUDA ordinal, or throws an unchecked exception that says why not. */
  public static ArrowSorter gpu(int ordinal) {
    ArrowSorter sorter =
        new ArrowSorter(BackendChoice.GPU, List.of(GpuRegistry.addressOfOrdinal(ordinal)));
    Engine.GpuStatus gpu = sorter.engine.gpuStatus(sorter.gpus, 0);
    if (!gpu.usable()) {
      sorter.close();
      throw new IllegalStateException("GPU " + ordinal + " is not usable: " + gpu.text());
    }
    return sorter;
  }

  /**
   * The rows' numbers in sorted order, counted from 0 through the batches one after another.
   *
   * @param batches at least one, all with the same schema, and at most 2^31 - 1 rows in all
   * @return a new vector, which the caller closes
   */
  public IntVector argsort(
      List<VectorSchemaRoot> batches, List<SortKey> keys, BufferAllocator allocator) {
    if (closed) {
      throw new IllegalStateException("This sorter is closed");
    }
    return new VectorArgsort(batches, keys).run(engine, backend, gpus, allocator);
  }

  /**
   * The rows of all the batches, in order. The batches are not changed. A column with run-end
   * encoding is refused.
   *
   * @return a new batch, which the caller closes
   */
  public VectorSchemaRoot sort(
      List<VectorSchemaRoot> batches, List<SortKey> keys, BufferAllocator allocator) {
    batches.forEach(VectorGather::requireMovable);
    try (IntVector order = argsort(batches, keys, allocator)) {
      return VectorGather.rows(batches, order, allocator);
    }
  }

  @Override
  public void close() {
    closed = true;
    engine.close();
  }
}
