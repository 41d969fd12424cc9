package dev.sortie.compatibility.groups;

import dev.sortie.compatibility.plans.Dice;
import dev.sortie.compatibility.plans.hooks.ForklessFileSystem;
import dev.sortie.compatibility.plans.hooks.RunCounter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.ShutdownHookManager;
import org.apache.spark.util.Utils;

/**
 * Holds Sortie to stock Spark's rows, their order and its errors, over a range of seeds. In local
 * mode a reducer reads its blocks in order, so Spark's choice among ties repeats.
 *
 * <p>System properties choose the draws of each kind of query, such as {@code aggregates}.
 *
 * <ul>
 *   <li>{@code sortie.KIND.firstSeed}: 0 by default.
 *   <li>{@code sortie.KIND.count}: 10 by default.
 *   <li>{@code sortie.KIND.backend}: a value of {@code spark.sortie.backend}, {@code cpu} by
 *       default.
 * </ul>
 */
final class QueryCampaign {
  private static final int SEEDS_A_TABLE = 50;
  private static final Pattern OPERATOR = Pattern.compile("Sortie[A-Z]\\w+");

  private final String kind;
  private final BiFunction<Long, List<SampleColumn>, DrawnQuery> draw;
  private final long firstSeed;
  private final int count;
  private final String backend;
  private final Map<String, Integer> tally = new TreeMap<>();
  private final List<String> failures = new ArrayList<>();
  private final Path folder = Files.createTempDirectory("sortie-groups");
  private final SparkSession spark;
  private final List<SampleColumn> columns;

  private QueryCampaign(String kind, BiFunction<Long, List<SampleColumn>, DrawnQuery> draw)
      throws IOException {
    this.kind = kind;
    this.draw = draw;
    firstSeed = Long.getLong("sortie." + kind + ".firstSeed", 0);
    count = Integer.getInteger("sortie." + kind + ".count", 10);
    backend = System.getProperty("sortie." + kind + ".backend", "cpu");
    ShutdownHookManager.registerShutdownDeleteDir(folder.toFile());
    spark = start();
    columns = SampleColumn.all(!spark.version().startsWith("3."));
  }

  /** Starts and stops a Spark, prints its findings, and returns the failures. */
  static List<String> run(String kind, BiFunction<Long, List<SampleColumn>, DrawnQuery> draw)
      throws IOException {
    QueryCampaign campaign = new QueryCampaign(kind, draw);
    try {
      campaign.drawAll();
    } finally {
      campaign.spark.stop();
      SparkSession.clearActiveSession();
      SparkSession.clearDefaultSession();
    }
    return campaign.failures;
  }

  private SparkSession start() {
    if (SparkSession.getDefaultSession().isDefined()) {
      throw new IllegalStateException(
          "The draws need a Spark of their own, so they must run first");
    }
    return SparkSession.builder()
        .master("local[1]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.plugins", "dev.sortie.SortiePlugin")
        .config("spark.sortie.backend", backend)
        .config("spark.sortie.onFallback", "fail")
        .config("spark.unsafe.exceptionOnMemoryLeak", "true")
        .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
        // Spark's radix sort does not keep ties in order.
        .config("spark.sql.sort.enableRadixSort", "false")
        // The rest only make a tiny query cheap.
        .config("spark.hadoop.fs.file.impl", ForklessFileSystem.class.getName())
        .config("spark.hadoop.fs.file.impl.disable.cache", "true")
        .config("spark.buffer.pageSize", "64k")
        .config("spark.broadcast.compress", "false")
        .config("spark.sql.artifact.isolation.enabled", "false")
        .config("spark.sql.codegen.cache.maxEntries", "4000")
        .config("spark.sql.ui.explainMode", "simple")
        .config("spark.ui.retainedJobs", "10")
        .config("spark.ui.retainedStages", "10")
        .getOrCreate();
  }

  private void drawAll() {
    RunCounter runs = RunCounter.listeningTo(spark.sparkContext());
    for (long seed = firstSeed; seed < firstSeed + count; seed++) {
      if (seed == firstSeed || seed % SEEDS_A_TABLE == 0) {
        makeTables(seed / SEEDS_A_TABLE);
      }
      DrawnQuery query = draw.apply(seed, columns);
      try {
        for (String fault : faults(query)) {
          fail("Seed %d: %s%n%s".formatted(seed, fault, query));
        }
      } catch (Exception e) {
        fail("Seed %d: %s%n%s".formatted(seed, Utils.exceptionString(e), query));
      }
    }
    RunCounter.awaitListeners(spark.sparkContext());
    if (runs.onGpu() + runs.onCpu() == 0
        || (backend.equals("gpu") && runs.onCpu() > 0)
        || (backend.equals("cpu") && runs.onGpu() > 0)) {
      fail("The %s back end did not do the sorting".formatted(backend));
    }
    System.out.printf(
        "Spark %s, %d %s from seed %d, %d failures, %d runs on the GPU and %d on the CPU: %s%n",
        spark.version(),
        count,
        kind,
        firstSeed,
        failures.size(),
        runs.onGpu(),
        runs.onCpu(),
        tally);
  }

  private void makeTables(long number) {
    Dice dice = new Dice(-1 - number);
    int size = number == 0 ? 200 : dice.oneOf(2, 12, 12, 60, 60, 60, 200, 200, 200, 1500);
    set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    Dataset<Row> rows =
        spark
            .sql(
                "SELECT id, %s FROM range(0, %d, 1, %d)"
                    .formatted(
                        columns.stream()
                            .map(column -> column.definition(dice))
                            .collect(Collectors.joining(", ")),
                        size,
                        dice.oneOf(1, 2, 2, 3)))
            .localCheckpoint();
    rows.createOrReplaceTempView(DrawnQuery.ROWS);
    String files = folder.resolve("table-" + number).toString();
    rows.write().parquet(files);
    spark.read().schema(rows.schema()).parquet(files).createOrReplaceTempView(DrawnQuery.FILES);
    // One task a file
    spark.conf().set("spark.sql.files.maxPartitionBytes", "4m");
  }

  private List<String> faults(DrawnQuery query) {
    query.settings().forEach(this::set);
    QueryRun stock = QueryRun.of(query, spark, false);
    QueryRun ours = QueryRun.of(query, spark, true);
    note("failed in stock Spark", stock.failed());
    OPERATOR
        .matcher(ours.plan())
        .results()
        .map(MatchResult::group)
        .distinct()
        .forEach(name -> note(name, true));
    // Spark evaluates a row's frames in the order of a hash table, so any one's error may come.
    if (stock.failed()
        && ours.failed()
        && !stock.equals(ours)
        && ours.isStockForOneColumn(query, spark)) {
      note("failed in another column", true);
      return List.of();
    }
    if (!stock.rows().equals(ours.rows())) {
      int same = Arrays.mismatch(stock.rows().toArray(), ours.rows().toArray());
      return List.of(
          "row %d differs%n  stock:  %s%n  Sortie: %s%n%s"
              .formatted(
                  same,
                  stock.rows().stream().skip(same).findFirst(),
                  ours.rows().stream().skip(same).findFirst(),
                  ours.plan()));
    }
    // Adaptive execution may leave no operator in the plan of an empty result.
    return stock.failed() || stock.rows().isEmpty() || query.ranAsExpected(ours.plan())
        ? List.of()
        : List.of("the plan is not as expected%n%s".formatted(ours.plan()));
  }

  /** The plans run outside an action of Spark's, which would pass its settings to the tasks. */
  private void set(String key, String value) {
    spark.conf().set(key, value);
    spark.sparkContext().setLocalProperty(key, value);
  }

  private void note(String what, boolean happened) {
    tally.merge(what, happened ? 1 : 0, Integer::sum);
  }

  private void fail(String failure) {
    failures.add(failure);
    System.out.println(failure);
  }
}
