package dev.sortie.internal.compat;

import dev.sortie.internal.config.Log;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.package$;
import org.apache.spark.rdd.RDD;
import scala.util.Properties;

/**
 * Which parts of Sortie link against this Spark. Its version says too little, since vendors' builds
 * differ from the version that they report.
 */
public enum Support {
  SORT("plan.Planner", "startup.ExecutorStart"),
  /** The top-k and the ranking need the exchange. */
  EXCHANGE(
      "plan.SortieExchangeExec",
      "plan.SortieTopKExec",
      "plan.RankingRules",
      "exchange.StockShuffleBlocks"),
  RDD("rdd.ShuffledPairSort"),
  /** What Spark's own tools show of Sortie. */
  DISPLAY("plan.Announcements", "config.SqlConfEntries"),
  DELTA("delta.RangeIdRule");

  @SuppressWarnings("ImmutableEnumChecker") // Stream.toList() is immutable.
  private final List<String> classes;

  /** The classes go by name, since one that does not link may not even load. */
  Support(String... names) {
    classes = Stream.of(names).map(name -> "dev.sortie.internal." + name).toList();
  }

  /** Says why this part cannot run here, if it cannot. The first call probes, and logs once. */
  public Optional<String> refusal() {
    return Optional.ofNullable(Probe.REFUSALS.get(this));
  }

  private static final class Probe {
    static final Map<Support, String> REFUSALS = run();

    private static Map<Support, String> run() {
      Support part = SORT;
      try {
        Linkage linkage = new Linkage();
        linkage.require(
            SORT.classes,
            Stream.of(EXCHANGE, DISPLAY).flatMap(later -> later.classes.stream()).toList());
        Collations.require();
        MemoryOverhead.require();
        Optional<String> noMemory = whyArrowCannotAllocate();
        if (noMemory.isPresent()) {
          return refuseFrom(SORT, noMemory.get());
        }
        part = EXCHANGE;
        linkage.require(EXCHANGE.classes, DISPLAY.classes);
        Shuffles.require();
        part = RDD;
        linkage.require(RDD.classes, List.of());
        part = DISPLAY;
        linkage.require(DISPLAY.classes, List.of());
        part = DELTA;
        linkage.require(DELTA.classes, List.of());
        return Map.of();
      } catch (IOException | ReflectiveOperationException | LinkageError | RuntimeException e) {
        return refuseFrom(part, misfit(e));
      }
    }

    /** Each part builds on those before it. */
    private static Map<Support, String> refuseFrom(Support part, String why) {
      Map<Support, String> refusals = new EnumMap<>(Support.class);
      Stream.of(values()).skip(part.compareTo(SORT)).forEach(lost -> refusals.put(lost, why));
      Log.LOGGER.warn("{}: {}", consequence(part), why);
      return refusals;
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

    private static String consequence(Support firstLost) {
      return switch (firstLost) {
        case SORT -> "Sortie leaves every query to Spark";
        case EXCHANGE -> "Sortie takes sorts, but leaves exchanges, top-ks and RDDs to Spark";
        case RDD -> "Sortie leaves RDDs to Spark";
        case DISPLAY -> "Sortie's sorts show as Spark's until they run";
        case DELTA -> "Sortie leaves the samples of a Z-order to Delta";
      };
    }

    private static String misfit(Throwable cause) {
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
