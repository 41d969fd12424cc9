package dev.sortie.internal.executor;

import com.codahale.metrics.MetricRegistry;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.metrics.MetricsSystem;
import org.apache.spark.metrics.source.Source;

/**
 * Makes the copies of Sortie in one executor share one budget. Under {@code
 * spark.executor.userClassPathFirst} each isolated session loads its own, so only the copy that
 * last started a task may keep idle memory.
 */
public final class ExecutorCopies {
  private static final String NAME = "sortie";

  private final Source shared;

  /** The copies meet in the executor's list of metric sources, and know this by the JDK's types. */
  private static final class SharedRegistry
      implements Source, Supplier<List<String>>, Consumer<Runnable> {
    private final List<String> gpus;
    private Runnable freeOwnersPools = () -> {};

    SharedRegistry(List<String> gpus) {
      this.gpus = gpus;
    }

    @Override
    public String sourceName() {
      return NAME;
    }

    @Override
    public MetricRegistry metricRegistry() {
      return new MetricRegistry();
    }

    @Override
    public List<String> get() {
      return gpus;
    }

    @Override
    public synchronized void accept(Runnable freePools) {
      if (freePools != freeOwnersPools) {
        freeOwnersPools.run();
        freeOwnersPools = freePools;
      }
    }
  }

  /**
   * @param gpus the executor's, which only the first copy, the plugin's, is told
   */
  ExecutorCopies(SparkEnv env, List<String> gpus) {
    MetricsSystem metrics = env.metricsSystem();
    synchronized (metrics) {
      if (metrics.getSourcesByName(NAME).isEmpty()) {
        metrics.registerSource(new SharedRegistry(gpus));
      }
      shared = metrics.getSourcesByName(NAME).head();
    }
  }

  @SuppressWarnings("unchecked")
  List<String> gpus() {
    return ((Supplier<List<String>>) shared).get();
  }

  /** Has the last owner free its pools, and says how the next can have the caller do so. */
  @SuppressWarnings("unchecked")
  void takeOver(Runnable keepPools, Runnable freePools) {
    synchronized (shared) {
      ((Consumer<Runnable>) shared).accept(freePools);
      keepPools.run();
    }
  }
}
