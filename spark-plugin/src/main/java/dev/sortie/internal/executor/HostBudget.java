package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.internal.compat.MemoryOverhead;
import dev.sortie.internal.config.Setting;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext$;

/**
 * The native memory that an executor may use outside Spark's pools, and how many tasks share it.
 *
 * <p>A container holds the heap plus an overhead. By default Sortie takes half of what the JVM and
 * CUDA leave of that, and the rest stays for Python's workers and the like.
 */
public record HostBudget(long bytes, int taskSlots) {
  /** What the JVM and Spark were measured to need beside the heap. */
  private static final long JVM_BYTES = 550 << 20;

  private static final long JVM_BYTES_PER_SLOT = 20 << 20;
  private static final long CUDA_CONTEXT_BYTES = 120 << 20;

  /**
   * Where nothing is left, Sortie takes a 64th of the heap, of which so much is beyond the least.
   */
  private static final long SMALLEST_SURPLUS_BYTES = 16 << 20;

  private static final long USUAL_SURPLUS_BYTES = 32 << 20;

  public static HostBudget of(SparkConf conf, long heapBytes) {
    int slots = taskSlots(conf);
    long least = slots * Engine.MIN_TASK_BYTES;
    boolean mayUseGpu = Setting.BACKEND.valueIn(conf) != BackendChoice.CPU;
    long spare =
        MemoryOverhead.bytes(conf, heapBytes)
            - jvmBytes(slots)
            - (mayUseGpu ? CUDA_CONTEXT_BYTES : 0);
    long surplus = Math.max(SMALLEST_SURPLUS_BYTES, Math.min(USUAL_SURPLUS_BYTES, heapBytes / 64));
    long byDefault = Math.max(spare / 2, Math.max(least + surplus, heapBytes / 64));
    long bytes = Setting.HOST_MEMORY.in(conf).orElse(byDefault);
    if (bytes < least) {
      throw new IllegalArgumentException(
          "%s must be at least %dm for %d tasks at once, but is %d bytes"
              .formatted(Setting.HOST_MEMORY.key(), least >> 20, slots, bytes));
    }
    return new HostBudget(bytes, slots);
  }

  private static long jvmBytes(int slots) {
    return JVM_BYTES + slots * JVM_BYTES_PER_SLOT;
  }

  /** Says which setting to raise, if an executor that uses a GPU could outgrow its container. */
  public Optional<String> gpuOverheadWarning(SparkConf conf, long heapBytes) {
    long overhead = MemoryOverhead.bytes(conf, heapBytes);
    long needed = jvmBytes(taskSlots) + CUDA_CONTEXT_BYTES + bytes;
    if (isLocal(conf) || needed <= overhead) {
      return Optional.empty();
    }
    return Optional.of(
        ("With a GPU this executor may need %dm beside its heap, but its memory overhead is %dm."
                + " Raise spark.executor.memoryOverhead to %dm.")
            .formatted(needed >> 20, overhead >> 20, (needed >> 20) + 1));
  }

  private static boolean isLocal(SparkConf conf) {
    String master = conf.get("spark.master", "");
    return master.equals("local") || master.startsWith("local[");
  }

  public static int taskSlots(SparkConf conf) {
    return Math.max(1, (int) (cores(conf) / conf.getDouble("spark.task.cpus", 1)));
  }

  private static int cores(SparkConf conf) {
    String master = conf.get("spark.master", "");
    if (isLocal(conf)) {
      return SparkContext$.MODULE$.numDriverCores(master, conf);
    }
    boolean oneByDefault = master.equals("yarn") || master.startsWith("k8s");
    return conf.getInt(
        "spark.executor.cores", oneByDefault ? 1 : Runtime.getRuntime().availableProcessors());
  }
}
