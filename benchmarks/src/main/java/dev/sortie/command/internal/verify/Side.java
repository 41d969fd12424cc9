package dev.sortie.command.internal.verify;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.kernels.internal.diagnosis.GpuRequiredException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;

/** One contestant in a comparison. */
public enum Side {
  FLOOR("the floor"),
  STOCK("stock Spark"),
  CPU("Sortie on the CPU"),
  GPU("Sortie on the GPU"),
  AUTO("Sortie by default"),
  CPU_SORT("Sortie's sort on the CPU"),
  GPU_SORT("Sortie's sort on the GPU"),
  CPU_SPARK_WINDOW("Spark's window over Sortie on the CPU"),
  GPU_SPARK_WINDOW("Spark's window over Sortie on the GPU"),
  COMET("Comet"),
  DUCKDB("DuckDB");

  public static final String PLUGIN = "dev.sortie.SortiePlugin";
  public static final String BACKEND = "spark.sortie.backend";
  private static final String WRITER = "spark.sortie.parquetWriter";

  private static final String WINDOW = "spark.sortie.window";

  public final String title;

  Side(String title) {
    this.title = title;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @Override
  public String toString() {
    return label();
  }

  /** A Sortie side's value of {@link #BACKEND}. */
  public String backend() {
    return label().replaceFirst("-.*", "");
  }

  private boolean keepsSparksWriter() {
    return this == CPU_SORT || this == GPU_SORT;
  }

  private boolean keepsSparksWindow() {
    return this == CPU_SPARK_WINDOW || this == GPU_SPARK_WINDOW;
  }

  /** Whether it is Sortie with one part left to Spark. */
  public boolean isPartlySpark() {
    return keepsSparksWriter() || keepsSparksWindow();
  }

  private boolean hasSortiesWriter(SparkSession spark) {
    return isSortie()
        && !keepsSparksWriter()
        && spark.sparkContext().conf().getBoolean(WRITER, true);
  }

  public boolean isSortie() {
    return this == CPU || this == GPU || this == AUTO || isPartlySpark();
  }

  /** Makes the session's next queries run on this side. */
  public void select(SparkSession spark) {
    spark.conf().set("spark.sortie.enabled", isSortie());
    spark.conf().set("spark.comet.enabled", this == COMET);
    if (isSortie()) {
      spark.conf().set(BACKEND, backend());
      spark.conf().set(WRITER, hasSortiesWriter(spark));
      spark
          .conf()
          .set(
              WINDOW, !keepsSparksWindow() && spark.sparkContext().conf().getBoolean(WINDOW, true));
    }
  }

  /** Fails unless this side, and no other, did the sorting in plans that have run. */
  public void checkRan(List<SparkPlan> plans, boolean mustSort) {
    List<SparkPlan> ours = plans.stream().flatMap(p -> Plans.sortieNodes(p).stream()).toList();
    if (!isSortie() && !ours.isEmpty()) {
      throw new Failure("Sortie ran although it was turned off");
    }
    if (keepsSparksWindow()
        && ours.stream().anyMatch(node -> node.nodeName().equals("SortieWindow"))) {
      throw new Failure("Sortie's window ran although it was turned off");
    }
    boolean leftToSpark = plans.stream().anyMatch(plan -> !Plans.stockSorts(plan).isEmpty());
    if (leftToSpark && (isSortie() || (this == COMET && mustSort))) {
      throw new Failure(title + " left a sort to Spark; --verbose shows why");
    }
    long onGpu = Plans.total(ours, "gpuRuns");
    long onCpu = Plans.total(ours, "cpuRuns");
    if (usedOtherBackend(onGpu, onCpu) || (isSortie() && mustSort && onGpu + onCpu == 0)) {
      throw new Failure(
          title + " made " + onGpu + " calls to the GPU and " + onCpu + " to the CPU");
    }
  }

  /** Fails unless this side's writer, and no other, made the files. */
  public void checkWrote(SparkSession spark, WrittenFiles files) {
    if (files.bySortie() != (hasSortiesWriter(spark) ? files.count() : 0)) {
      throw new Failure(
          "Sortie's writer made %d of the %d files of %s; --verbose shows why"
              .formatted(files.bySortie(), files.count(), title));
    }
  }

  /** The same, and unless this side's back end made all the pages in plans that have run. */
  public void checkWrote(SparkSession spark, List<SparkPlan> plans, WrittenFiles files) {
    checkWrote(spark, files);
    List<SparkPlan> nodes = plans.stream().flatMap(p -> Plans.sortieNodes(p).stream()).toList();
    long onGpu = Plans.total(nodes, "pagesOnGpu");
    long onCpu = Plans.total(nodes, "pagesOnCpu");
    if (usedOtherBackend(onGpu, onCpu)
        || (files.bySortie() > 0 && files.rowGroups() > 0 && onGpu + onCpu == 0)) {
      throw new Failure(
          title + " made " + onGpu + " pages on the GPU and " + onCpu + " on the CPU");
    }
  }

  /** Runs a job, and fails unless this side did its sorting and made the files in the folder. */
  public void runChecked(SparkSession spark, Runnable job, Optional<Folder> output) {
    List<SparkPlan> plans = PlanRecorder.record(spark, job);
    checkRan(plans, true);
    output.ifPresent(folder -> checkWrote(spark, plans, WrittenFiles.in(folder)));
  }

  private boolean usedOtherBackend(long onGpu, long onCpu) {
    return (backend().equals(GPU.label()) && onCpu > 0)
        || (backend().equals(CPU.label()) && onGpu > 0);
  }

  /** Why the executors cannot sort on a GPU, found by trying; empty if they can. */
  public static Optional<GpuRequiredException> whyNoGpu(SparkSession spark) {
    GPU.select(spark);
    try {
      spark.range(0, 1000, 1, 1).sortWithinPartitions(functions.desc("id")).collectAsList();
      return Optional.empty();
    } catch (Exception e) {
      GpuRequiredException noGpu = ExceptionUtils.throwableOfType(e, GpuRequiredException.class);
      if (noGpu == null) {
        throw e;
      }
      return Optional.of(noGpu);
    } finally {
      STOCK.select(spark);
    }
  }
}
