package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.EventLog;
import dev.sortie.assess.internal.log.LogReader;
import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.Replay;
import dev.sortie.assess.internal.plan.Operators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns one log into an {@link Application}, in memory that does not grow with the log. */
public final class Assessor {
  /**
   * Past twice so many different queries, the least are dropped. They still count in the totals.
   */
  public static final int MOST_QUERIES = 1000;

  static final Comparator<Estimate> MOST_FIRST =
      Comparator.comparingDouble((Estimate each) -> Math.max(0, each.cpuSavedSeconds().likeliest()))
          .thenComparingDouble(Estimate::taskSeconds)
          .reversed();

  /** A smaller share of an application's time is not worth a word. */
  private static final double NOTED_SHARE = 0.1;

  private final Map<QueryRuns.Identity, QueryRuns> queries = new HashMap<>();
  private final EstimateSum ofQueries = new EstimateSum();
  private final Leftover leftover = new Leftover();
  private long runs;
  private long spillBytes;
  private long gpuFaults;
  private double partlySeenSeconds;

  private boolean ranOnSortie;
  private boolean hasQueryLeftToSpark;

  private Assessor() {}

  public static Optional<Application> of(
      EventLog log, int listedQueries, int detailedQueries, Consumer<String> warn) {
    Assessor assessor = new Assessor();
    Replay replay = new Replay(assessor::add);
    return LogReader.read(log, replay, warn)
        ? Optional.of(assessor.summarise(log, replay, listedQueries, detailedQueries))
        : Optional.empty();
  }

  private void add(LoggedQuery query) {
    if (query.stages().isEmpty()) {
      return;
    }
    Operators operators = new Operators(query);
    QueryRuns.Identity identity = QueryRuns.Identity.of(operators);
    QueryRuns same = queries.computeIfAbsent(identity, QueryRuns::new);
    same.add(operators, leftover);
    hasQueryLeftToSpark |= same.wasLeftToSpark();
    runs++;
    ranOnSortie |= identity.ranOnSortie();
    if (queries.size() > 2 * MOST_QUERIES) {
      keepFirst(MOST_QUERIES);
    }
  }

  private void keepFirst(int count) {
    for (QueryRuns.Identity least : ranked().stream().skip(count).toList()) {
      addToTotals(Objects.requireNonNull(queries.remove(least)).summary(false));
    }
  }

  private void addToTotals(QuerySummary query) {
    ofQueries.add(query.estimate());
    spillBytes += query.spillBytes();
    gpuFaults += query.gpuFaults();

    partlySeenSeconds += query.cannotSee().isEmpty() ? 0 : query.estimate().taskSeconds();
  }

  private List<QueryRuns.Identity> ranked() {
    return queries.entrySet().stream()
        .sorted(Comparator.comparing(entry -> entry.getValue().estimate(), MOST_FIRST))
        .map(Map.Entry::getKey)
        .toList();
  }

  private Application summarise(
      EventLog log, Replay replay, int listedQueries, int detailedQueries) {
    keepFirst(listedQueries);
    List<QuerySummary> listed = new ArrayList<>();
    for (QueryRuns.Identity query : ranked()) {
      listed.add(
          Objects.requireNonNull(queries.get(query)).summary(listed.size() < detailedQueries));
    }
    listed.forEach(this::addToTotals);
    Estimate whole = ofQueries.within(replay.taskSeconds());
    double rddSeconds = Math.max(0, replay.taskSeconds() - ofQueries.taskSeconds());
    leftover.addUnknown(rddSeconds);
    return new Application(
        replay.id(),
        replay.name(),
        log.location(),
        replay.sparkVersion(),
        ranOnSortie,
        remark(replay, whole, rddSeconds),
        ranOnSortie ? "" : leftover.limit(),
        whole,
        rddSeconds + partlySeenSeconds,
        runs,
        spillBytes,
        gpuFaults,
        listed);
  }

  private String remark(Replay replay, Estimate whole, double rddSeconds) {
    if (ranOnSortie) {
      return "ran on Sortie";
    }
    if (whole.taskSeconds() == 0) {
      return "has no tasks to assess";
    }
    List<String> remarks = new ArrayList<>();
    if (rddSeconds >= NOTED_SHARE * whole.taskSeconds()) {
      remarks.add("cannot see into its RDD jobs, " + asShare(rddSeconds, whole));
    }
    if (partlySeenSeconds >= NOTED_SHARE * whole.taskSeconds()) {
      remarks.add("cannot see all of some queries, " + asShare(partlySeenSeconds, whole));
    }
    if (whole.loses()) {
      remarks.add(0, QueryRuns.LOSS);
    } else if (whole.gainsNothing() && hasQueryLeftToSpark) {
      remarks.add(0, QueryRuns.TOOK_NOTHING);
    } else if (whole.gainsNothing()) {
      remarks.add(
          0,
          remarks.isEmpty()
              ? QueryRuns.NO_GAIN + "it hardly sorts"
              : "shows no gain in what can be seen");
    } else if (replay.sparkVersion().matches("([12]|3\\.[0-4])\\..*")) {
      remarks.add("needs Spark 3.5 or later");
    } else if (replay.javaVersion().matches("1[.0-6].*")) {
      remarks.add("needs Java 17 or later");
    }
    return String.join("; ", remarks);
  }

  private static String asShare(double seconds, Estimate whole) {
    return "which take " + Math.round(100 * seconds / whole.taskSeconds()) + "% of its task time";
  }
}
