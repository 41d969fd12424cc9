package dev.sortie.command.internal;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** One contestant in a comparison. All sides take turns in one Spark session. */
enum Side {
  FLOOR("the floor", null),
  STOCK("stock Spark", null),
  CPU("Sortie on the CPU", "cpu"),
  GPU("Sortie on the GPU", "gpu");

  private static final String BACKEND = "spark.sortie.backend";

  final String title;
  private final @Nullable String backend;

  Side(String title, @Nullable String backend) {
    this.title = title;
    this.backend = backend;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Makes the session's next queries run on this side. */
  void select(SparkSession spark) {
    spark.conf().set("spark.sortie.enabled", backend != null);
    if (backend != null) {
      spark.conf().set(BACKEND, backend);
    }
  }

  /** Fails unless this side, and no other, did the sorting in a plan that has run. */
  void checkRan(SparkPlan plan) {
    List<SparkPlan> ours = Plans.sortieNodes(plan);
    if (backend == null) {
      if (!ours.isEmpty()) {
        throw new Failure("Sortie ran although it was turned off");
      }
      return;
    }
    if (ours.isEmpty() || !Plans.stockSorts(plan).isEmpty()) {
      throw new Failure(title + " left a sort to Spark; --verbose shows why");
    }
    long onGpu = Plans.total(ours, "gpuRuns");
    long onCpu = Plans.total(ours, "cpuRuns");
    if (this == GPU ? onGpu == 0 || onCpu > 0 : onCpu == 0 || onGpu > 0) {
      throw new Failure(
          title + " made " + onGpu + " calls to the GPU and " + onCpu + " to the CPU");
    }
  }

  /** Why the executors cannot sort on a GPU, found by trying; empty if they can. */
  static Optional<String> whyNoGpu(SparkSession spark) {
    GPU.select(spark);
    try {
      spark.range(0, 1000, 1, 1).sortWithinPartitions(functions.desc("id")).collectAsList();
      return Optional.empty();
    } catch (Exception e) {
      if (!String.valueOf(e.getMessage()).contains(BACKEND)) {
        throw e;
      }
      return Optional.of(Failure.describe(e));
    } finally {
      STOCK.select(spark);
    }
  }
}
