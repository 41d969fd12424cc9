package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.log.Log;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Sortie's part of one executor: its engine, and the native memory of each task that sorts. */
public final class ExecutorState {
  private static @Nullable ExecutorState current;

  private final SparkEnv env;
  private final HostBudget host;
  private final HeapShares heap;
  private final Engine engine;
  private final BudgetAdvice advice = new BudgetAdvice();
  private @Nullable ExecutorCopies copies;
  private final Runnable freePools;
  private final List<String> gpus;
  private final Map<Long, TaskResources> tasks = new ConcurrentHashMap<>();
  private final AtomicBoolean announced = new AtomicBoolean();

  private ExecutorState(SparkEnv env, Map<String, ResourceInformation> resources) {
    this.env = env;
    gpus = gpus(resources, List.of());
    host = HostBudget.of(env.conf(), Runtime.getRuntime().maxMemory());
    heap = HeapShares.of(env, host.taskSlots());
    long device = Setting.DEVICE_MEMORY.in(env.conf()).orElse(0L);
    engine = new Engine(host.bytes(), device, host.taskSlots(), new LoggedNotices());
    freePools = engine::close;
  }

  public static synchronized ExecutorState start(Map<String, ResourceInformation> resources) {
    stop();
    current = new ExecutorState(SparkEnv.get(), resources);
    return current;
  }

  /** Starts one if Sortie was loaded as an extension alone, with no plugin to do so. */
  public static synchronized ExecutorState get() {
    return current != null && current.env == SparkEnv.get() ? current : start(Map.of());
  }

  public static synchronized void stop() {
    if (current != null) {
      current.engine.close();
      if (current.copies != null) {
        current.copies.takeOver(() -> {}, () -> {});
      }
      current = null;
    }
  }

  /** The plugin's copy does this before any task runs. At start-up is too early, in local mode. */
  public synchronized ExecutorCopies meetOtherCopies() {
    if (copies == null) {
      copies = new ExecutorCopies(env, gpus);
      copies.takeOver(engine::reopen, freePools);
    }
    return copies;
  }

  BudgetAdvice advice() {
    return advice;
  }

  public Engine engine() {
    return engine;
  }

  /** The back end that the start-up settings lead to, and why. */
  public String describeBackend() {
    BackendChoice choice = choiceAtStart();
    String chosen = Setting.BACKEND.key() + " is " + choice.name().toLowerCase(Locale.ROOT);
    if (choice == BackendChoice.CPU) {
      return "CPU, because " + chosen;
    }
    Engine.GpuStatus gpu = engine.gpuStatus(gpus, turn(0));
    if (gpu.usable()) {
      return gpu.text() + ", because it is usable and " + chosen;
    }
    return (choice == BackendChoice.GPU ? "none, because " + chosen + " and" : "CPU, because")
        + " there is no usable GPU: "
        + gpu.text();
  }

  /** Starts the GPU, if it is to be used, and fills the pool. Each takes up to a few seconds. */
  public void warmUp() {
    announce();
    if (choiceAtStart() != BackendChoice.CPU) {
      engine.warmUp(gpus, turn(0));
    }
  }

  private BackendChoice choiceAtStart() {
    return Setting.BACKEND.valueIn(env.conf());
  }

  private void announce() {
    if (!announced.getAndSet(true)) {
      Log.LOGGER.info("Sortie back end: {}", describeBackend());
      boolean usesGpu =
          choiceAtStart() != BackendChoice.CPU && engine.gpuStatus(gpus, turn(0)).usable();
      host.overheadWarning(env.conf(), Runtime.getRuntime().maxMemory(), usesGpu)
          .ifPresent(Log.LOGGER::warn);
    }
  }

  /** What the operators of one task share. */
  record TaskResources(TaskSlab memory, HeapAllowance heap) {}

  TaskResources resources(TaskContext task) {
    announce();
    long id = task.taskAttemptId();
    TaskResources known = tasks.get(id);
    if (known != null) {
      return known;
    }
    ExecutorCopies all = meetOtherCopies();
    all.takeOver(engine::reopen, freePools);
    TaskResources opened =
        tasks.computeIfAbsent(
            id,
            unused ->
                new TaskResources(
                    engine.openTask(gpus(task.resourcesJMap(), all.gpus()), turn(id)),
                    heap.open()));
    task.addTaskCompletionListener(
        (TaskCompletionListener)
            ended -> {
              tasks.remove(id);
              heap.close(opened.heap);
              opened.memory.close();
            });
    return opened;
  }

  /** Differs between the tasks of an executor, and between the executors of a host. */
  private long turn(long task) {
    return env.executorId().hashCode() + task;
  }

  private static List<String> gpus(
      Map<String, ResourceInformation> resources, List<String> otherwise) {
    ResourceInformation gpus = resources.get("gpu");
    return gpus == null || gpus.addresses().length == 0 ? otherwise : List.of(gpus.addresses());
  }
}
