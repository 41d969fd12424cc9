package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.internal.compat.MemoryOverhead;
import dev.sortie.internal.config.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext$;

/**
 * The native memory that an executor may use outside Spark's pools, and how many tasks share it.
 *
 * <p>A container holds the heap plus an overhead. By default Sortie takes half of what the JVM and
 * CUDA leave of that, or an eighth if Python's workers live there too, and where nothing is left,
 * only the least that it can work in.
 */
public record HostBudget(long bytes, int taskSlots) {
  /** What the JVM and Spark were measured to need beside the heap. */
  private static final long JVM_BYTES = 550 << 20;

  private static final long JVM_BYTES_PER_SLOT = 20 << 20;
  private static final long CUDA_CONTEXT_BYTES = 120 << 20;

  /** With no container to fit, Sortie takes a 64th of the heap, and at least so much to spare. */
  private static final long SMALLEST_SURPLUS_BYTES = 16 << 20;

  private static final long USUAL_SURPLUS_BYTES = 32 << 20;

  /** Through these, Linux and WSL reach NVIDIA's driver. */
  private static final List<Path> DRIVER_FILES =
      List.of(Path.of("/dev/nvidiactl"), Path.of("/dev/dxg"));

  public static HostBudget of(SparkConf conf, long heapBytes) {
    int slots = taskSlots(conf);
    long least = slots * Engine.MIN_TASK_BYTES;
    long spare =
        MemoryOverhead.bytes(conf, heapBytes)
            - jvmBytes(slots)
            - (mayUseGpu(conf) ? CUDA_CONTEXT_BYTES : 0);
    long byDefault = Math.max(least, spare / (MemoryOverhead.holdsWorkers(conf) ? 8 : 2));
    if (!isInContainer(conf)) {
      long surplus =
          Math.max(SMALLEST_SURPLUS_BYTES, Math.min(USUAL_SURPLUS_BYTES, heapBytes / 64));
      byDefault = Math.max(byDefault, Math.max(least + surplus, heapBytes / 64));
    }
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

  private static boolean mayUseGpu(SparkConf conf) {
    BackendChoice choice = Setting.BACKEND.valueIn(conf);
    return choice == BackendChoice.GPU
        || (choice == BackendChoice.AUTO && DRIVER_FILES.stream().anyMatch(Files::exists));
  }

  /**
   * Says what to raise the overhead to, if CUDA or a budget that was set could make the executor
   * outgrow its container. That Spark alone could is not Sortie's to say.
   */
  public Optional<String> overheadWarning(SparkConf conf, long heapBytes, boolean usesGpu) {
    long overhead = MemoryOverhead.bytes(conf, heapBytes);
    long needed = jvmBytes(taskSlots) + (usesGpu ? CUDA_CONTEXT_BYTES : 0) + bytes;
    boolean takesLeast = !usesGpu && bytes <= taskSlots * Engine.MIN_TASK_BYTES;
    if (!isInContainer(conf) || takesLeast || needed <= overhead) {
      return Optional.empty();
    }
    return Optional.of(
        ("With Sortie%s this executor may need %dm beside its heap, but its memory overhead is %dm,"
                + " so its container may be killed. Raise spark.executor.memoryOverhead to %dm.")
            .formatted(
                usesGpu ? " and a GPU" : "", needed >> 20, overhead >> 20, (needed >> 20) + 1));
  }

  /** No other cluster manager reserves the overhead, or holds an executor to it. */
  private static boolean isInContainer(SparkConf conf) {
    String master = conf.get("spark.master", "");
    return master.equals("yarn") || master.startsWith("k8s");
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
    return conf.getInt(
        "spark.executor.cores",
        isInContainer(conf) ? 1 : Runtime.getRuntime().availableProcessors());
  }
}
