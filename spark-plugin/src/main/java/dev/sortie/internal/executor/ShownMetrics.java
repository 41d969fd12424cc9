package dev.sortie.internal.executor;

import static dev.sortie.internal.executor.Metric.Unit.COUNT;
import static dev.sortie.internal.executor.Metric.Unit.PEAK;
import static dev.sortie.internal.executor.Metric.Unit.SIZE;
import static dev.sortie.internal.executor.Metric.Unit.TIME;

import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.parquet.WriteStatistics;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;

/** What Spark's SQL tab shows for Sortie's operators, and for its Parquet writer. */
public final class ShownMetrics {
  static final List<Metric<OperatorStatistics>> OF_OPERATOR =
      List.of(
          new Metric<>("numOutputRows", "number of output rows", COUNT, s -> s.outputRows),
          new Metric<>("runs", "runs", COUNT, s -> s.gpuRuns + s.cpuRuns),
          new Metric<>("gpuRuns", "runs on the GPU", COUNT, s -> s.gpuRuns),
          new Metric<>("cpuRuns", "runs on the CPU", COUNT, s -> s.cpuRuns),
          new Metric<>("gpuFaults", "GPU faults", COUNT, s -> s.gpuFaults),
          new Metric<>("loadTime", "time to load (input included)", TIME, s -> s.loadNanos),
          new Metric<>("sortTime", "time to sort or partition", TIME, s -> s.sortNanos),
          new Metric<>("mergeTime", "time to merge", TIME, s -> s.mergeNanos),
          new Metric<>("copyTime", "time to copy to and from the GPU", TIME, s -> s.copyNanos),
          new Metric<>("waitTime", "time waiting for the GPU", TIME, s -> s.waitNanos),
          // Stored results of the benchmark have this key.
          new Metric<>("peakHostBytes", "peak native memory", PEAK, s -> s.peakNativeBytes),
          new Metric<>("peakHeapBytes", "peak heap memory", PEAK, s -> s.peakHeapBytes),
          new Metric<>("peakOffHeapBytes", "peak off-heap memory", PEAK, s -> s.peakOffHeapBytes),
          new Metric<>("peakDeviceBytes", "peak GPU memory", PEAK, s -> s.peakDeviceBytes),
          new Metric<>("spillSize", "spill size", SIZE, s -> s.spilledBytes));

  static final List<Metric<WriteStatistics>> OF_PAGES =
      List.of(
          new Metric<>("pagesOnGpu", "pages encoded on the GPU", COUNT, s -> s.pagesOnGpu),
          new Metric<>("pagesOnCpu", "pages encoded on the CPU", COUNT, s -> s.pagesOnCpu),
          new Metric<>("rowGroups", "row groups", COUNT, s -> s.rowGroups),
          new Metric<>("shortRowGroups", "row groups cut for memory", COUNT, s -> s.shortRowGroups),
          new Metric<>("encodeTime", "time to encode and compress", TIME, s -> s.encodeNanos),
          new Metric<>("outputTime", "time to write row groups", TIME, s -> s.outputNanos));

  private ShownMetrics() {}

  /** For an operator that only holds rows. */
  public static Map<String, SQLMetric> forStore(SparkContext context) {
    return create(context, "peakHeapBytes", "peakOffHeapBytes", "spillSize");
  }

  public static Map<String, SQLMetric> forWrite(SparkContext context) {
    return add(
        context,
        OF_PAGES,
        create(context, "gpuFaults", "copyTime", "waitTime", "peakHeapBytes", "peakDeviceBytes"));
  }

  private static Map<String, SQLMetric> create(SparkContext context, String... keys) {
    return add(
        context,
        OF_OPERATOR.stream().filter(metric -> Set.of(keys).contains(metric.key())).toList(),
        Map$.MODULE$.empty());
  }

  static Map<String, SQLMetric> add(
      SparkContext context, List<? extends Metric<?>> metrics, Map<String, SQLMetric> others) {
    for (Metric<?> metric : metrics) {
      others = Scala.updated(others, metric.key(), metric.create(context));
    }
    return others;
  }

  /** Fills those of the metrics that are shown. */
  static <S> void record(List<Metric<S>> metrics, S statistics, Map<String, SQLMetric> shown) {
    for (Metric<S> metric : metrics) {
      if (shown.contains(metric.key())) {
        metric.record(statistics, shown.apply(metric.key()));
      }
    }
  }
}
