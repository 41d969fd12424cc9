package dev.sortie.internal.compat;

import dev.sortie.internal.log.Log;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.package$;
import org.jspecify.annotations.Nullable;
import scala.util.Properties;

/**
 * Which parts of Sortie fit this Spark. Its version says too little, since vendors' builds differ
 * from the version that they report.
 */
public enum Feature {
  SORT(null, "leaves every query to Spark", "plan.Planner", "startup.ExecutorStart"),
  /** The top-k and the ranking need the exchange. */
  EXCHANGE(
      SORT,
      "takes sorts, but leaves exchanges, top-ks and RDDs to Spark",
      "operators.SortieExchangeExec",
      "operators.SortieTopKExec",
      "plan.RankingRules",
      "exchange.StockShuffleBlocks",
      "compat.Shuffles"),
  RDD(EXCHANGE, "leaves RDDs to Spark", "rdd.ShuffledPairSort"),
  /** What Spark's own tools show of Sortie. */
  DISPLAY(
      EXCHANGE,
      "shows its sorts as Spark's until they run",
      "plan.PendingSorts",
      "config.SqlConfEntries"),
  DELTA(EXCHANGE, "leaves the samples of a Z-order to Delta", "delta.RangeIdRule"),
  SPREAD_NULLS(EXCHANGE, "leaves exchanges that spread null keys to Spark", "compat.Partitionings"),
  AGGREGATES(
      EXCHANGE,
      "only sorts for an aggregate that picks one row",
      "operators.SortieAggregateLimitExec",
      "aggregates.PickedRows",
      "aggregates.PickingFunctions"),
  COLLATIONS(SORT, "leaves collated keys to Spark", "compat.Collations"),
  NANO_TIMESTAMPS(SORT, "leaves keys of nanoseconds to Spark", "compat.NanoTimestamps"),
  BATCHES(SORT, "reads columnar sources as rows", "compat.BatchRelease"),
  /** A copy of a scan's stage gives batches. */
  PLAN_COPIES(BATCHES, "reads all of a scan's columns to sample or filter it", "compat.PlanCopies"),
  WIDE_SCANS(PLAN_COPIES, "reads a scan of many columns as rows", "bypass.WideScan"),
  WINDOWS(SORT, "leaves windows and rankings to Spark", "window.WindowSpec", "window.WindowCall"),
  RANGE_OFFSETS(WINDOWS, "leaves RANGE frames with an offset to Spark", "window.RangeOffset"),
  WRITE(SORT, "leaves Parquet writes to Spark", "write.WriteRule"),
  FOLDER_WRITE(WRITE, "lets Spark find the folder of every row", "write.FolderWrite"),
  ICEBERG(
      WRITE,
      "leaves Iceberg's writes to Iceberg",
      "iceberg.IcebergRule",
      "iceberg.SortieIcebergWrite"),
  Z_ORDER(SORT, "leaves the key of a Z-order to Iceberg", "iceberg.ZOrderRule"),
  EXPLAIN(SORT, "cannot explain queries", "explain.Explanation"),
  EXPLAIN_WRITER(EXPLAIN, "cannot explain a DataFrameWriter", "compat.WriterFields"),
  EXPLAIN_TABLE_WRITER(
      EXPLAIN,
      "cannot explain a DataFrameWriterV2",
      "explain.TableWrite",
      "compat.TableWriterFields");

  private final @Nullable Feature needed;
  private final String consequence;

  @SuppressWarnings("ImmutableEnumChecker") // Stream.toList() is immutable.
  private final List<String> classes;

  /**
   * @param needed the part that this one builds on
   * @param consequence what Sortie does without this part
   * @param names where the probe starts. It covers all that they lead to, short of another part's.
   *     They go by name, since a class that does not link may not even load.
   */
  Feature(@Nullable Feature needed, String consequence, String... names) {
    this.needed = needed;
    this.consequence = consequence;
    classes = Stream.of(names).map(name -> "dev.sortie.internal." + name).toList();
  }

  /** Says why this part cannot run here, if it cannot. The first call probes, and logs once. */
  public Optional<String> refusal() {
    return Optional.ofNullable(Probe.REFUSALS.get(this));
  }

  /** Whether the probe has logged this reason. */
  static boolean isRefusal(String why) {
    return Probe.REFUSALS.containsValue(why);
  }

  private static final class Probe {
    static final Map<Feature, String> REFUSALS = run();

    private static Map<Feature, String> run() {
      Map<Feature, String> refusals = new EnumMap<>(Feature.class);
      LinkProbe linkage = new LinkProbe();
      for (Feature part : values()) {
        if (refusals.containsKey(part.needed)) {
          refusals.put(part, refusals.get(part.needed));
          continue;
        }
        Optional<String> why = check(part, linkage);
        if (why.isPresent()) {
          refusals.put(part, why.get());
          Log.LOGGER.warn("Sortie {}: {}", part.consequence, why.get());
          // It has marked classes as seen that it did not get through.
          linkage = new LinkProbe();
        }
      }
      return refusals;
    }

    private static Optional<String> check(Feature part, LinkProbe linkage) {
      try {
        linkage.require(
            part.classes,
            Stream.of(values())
                .filter(other -> other != part)
                .flatMap(other -> other.classes.stream())
                .toList());
      } catch (IOException | ReflectiveOperationException | LinkageError | RuntimeException e) {
        return Optional.of(misfit(e.getClass() == LinkageError.class ? e.getCause() : e));
      }
      return part == SORT ? whyArrowCannotAllocate() : Optional.empty();
    }

    /** Spark runs without Arrow, so one that a program embeds may lack the options for it. */
    private static Optional<String> whyArrowCannotAllocate() {
      try {
        new RootAllocator().close();
        return Optional.empty();
      } catch (LinkageError | RuntimeException e) {
        return Optional.of(
            "Arrow cannot allocate memory in this JVM ("
                + e
                + "). Give Java the options that spark-submit does, which from Java 25 include"
                + " --sun-misc-unsafe-memory-access=allow, and do not set io.netty.noUnsafe.");
      }
    }

    private static String misfit(@Nullable Throwable cause) {
      String scala = Properties.versionNumberString();
      return "this jar does not fit Spark %s on Scala %s (%s). Use %s, with Apache's build of Spark %s."
          .formatted(
              package$.MODULE$.SPARK_VERSION(),
              scala,
              cause,
              scala.startsWith("2.12.") ? "sortie_2.12.jar" : "sortie.jar",
              scala.startsWith("2.12.") ? "3.5" : "3.5 to 4.3");
    }
  }
}
