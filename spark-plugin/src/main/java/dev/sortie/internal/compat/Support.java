package dev.sortie.internal.compat;

import dev.sortie.internal.Log;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.package$;
import scala.util.Properties;

/**
 * Which parts of Sortie link against this Spark. Its version says too little, since vendors' builds
 * differ from the version that they report.
 */
public enum Support {
  SORT("plan.Planner", "ExecutorStart"),
  /** The top-k needs the exchange. */
  EXCHANGE("plan.SortieExchangeExec", "plan.SortieTopKExec"),
  RDD("rdd.PairSort");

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
      Map<Support, String> refusals = new EnumMap<>(Support.class);
      Support part = SORT;
      try {
        Linkage linkage = new Linkage();
        linkage.require(SORT.classes, EXCHANGE.classes);
        Collations.require();
        part = EXCHANGE;
        linkage.require(EXCHANGE.classes, List.of());
        Shuffles.require();
        part = RDD;
        linkage.require(RDD.classes, List.of());
      } catch (IOException | ReflectiveOperationException | LinkageError | RuntimeException e) {
        String why = misfit(e);
        // Each part builds on those before it.
        Stream.of(values()).skip(part.compareTo(SORT)).forEach(lost -> refusals.put(lost, why));
        Log.LOGGER.warn("{}: {}", consequence(part), why);
      }
      return refusals;
    }

    private static String consequence(Support firstLost) {
      return switch (firstLost) {
        case SORT -> "Sortie leaves every query to Spark";
        case EXCHANGE -> "Sortie takes sorts, but leaves exchanges, top-ks and RDDs to Spark";
        case RDD -> "Sortie leaves RDDs to Spark";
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
