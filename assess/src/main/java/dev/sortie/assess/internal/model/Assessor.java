package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.EventLog;
import dev.sortie.assess.internal.log.LogReader;
import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.Replay;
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
      Comparator.comparingDouble((Estimate each) -> Math.max(0, each.cpuSavedSeconds().middle()))
          .thenComparingDouble(Estimate::taskSeconds)
          .reversed();

  /** An application with less of its time in queries may sort where no plan shows it. */
  private static final double SEEN_SHARE = 0.9;

  private final Map<QueryRuns.Identity, QueryRuns> queries = new HashMap<>();
  private Estimate ofQueries = Estimate.NOTHING;
  private long runs;
  private long droppedSpillBytes;
  private long droppedGpuFaults;
  private boolean ranOnSortie;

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
    QueryRuns.Identity identity = QueryRuns.Identity.of(query, operators);
    ofQueries =
        ofQueries.plus(queries.computeIfAbsent(identity, QueryRuns::new).add(query, operators));
    runs++;
    ranOnSortie |= identity.ranOnSortie();
    if (queries.size() > 2 * MOST_QUERIES) {
      keepFirst(MOST_QUERIES);
    }
  }

  private void keepFirst(int count) {
    for (QueryRuns.Identity least : ranked().stream().skip(count).toList()) {
      QuerySummary dropped = Objects.requireNonNull(queries.remove(least)).summary(false);
      droppedSpillBytes += dropped.spillBytes();
      droppedGpuFaults += dropped.gpuFaults();
    }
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
    Estimate whole =
        Estimate.of(replay.taskSeconds(), ofQueries.cpuSavedSeconds(), ofQueries.gpuSavedSeconds());
    return new Application(
        replay.id(),
        replay.name(),
        log.location(),
        replay.sparkVersion(),
        ranOnSortie,
        remark(replay, listed),
        whole,
        runs,
        droppedSpillBytes + listed.stream().mapToLong(QuerySummary::spillBytes).sum(),
        droppedGpuFaults + listed.stream().mapToLong(QuerySummary::gpuFaults).sum(),
        listed);
  }

  private String remark(Replay replay, List<QuerySummary> listed) {
    if (ranOnSortie) {
      return "ran on Sortie";
    }
    if (listed.stream().allMatch(query -> query.estimate().gainsNothing())) {
      boolean isAllSeen =
          ofQueries.taskSeconds() >= SEEN_SHARE * replay.taskSeconds()
              && listed.stream().allMatch(query -> query.remark().startsWith(QueryRuns.NO_GAIN));
      return isAllSeen
          ? QueryRuns.NO_GAIN + "it hardly sorts"
          : "shows no gain, but some of its work was in RDDs, or is not assessed below";
    }
    if (replay.sparkVersion().matches("([12]|3\\.[0-4])\\..*")) {
      return "needs Spark 3.5 or later";
    }
    return replay.javaVersion().matches("1[.0-6].*") ? "needs Java 17 or later" : "";
  }
}
