package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.internal.config.Setting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Adds up the merging that the budgets cause each query, until avoiding it is worth a user's time.
 */
final class BudgetAdvice {
  private static final Duration NOTABLE_MERGING = Duration.ofSeconds(10);
  private static final double NOTABLE_SHARE = 0.1;
  private static final int REMEMBERED_QUERIES = 100;

  private static final class QueryMerging {
    long hostBytes;
    long deviceBytes;
    Duration merging = Duration.ZERO;
    Duration sorting = Duration.ZERO;
    boolean isAdvised;
  }

  private final Map<String, QueryMerging> queries = new LinkedHashMap<>();

  /**
   * Counts one operator of one task, and gives advice at most once for a query.
   *
   * @param sorting from the sort's first row to its last, merging included
   */
  synchronized Optional<String> add(String query, OperatorStatistics sort, Duration sorting) {
    if (sort.wantedHostBudget == 0 && sort.wantedDeviceBudget == 0) {
      return Optional.empty();
    }
    QueryMerging all = queries.computeIfAbsent(query, unused -> new QueryMerging());
    if (queries.size() > REMEMBERED_QUERIES) {
      queries.remove(queries.keySet().iterator().next());
    }
    all.hostBytes = Math.max(all.hostBytes, sort.wantedHostBudget);
    all.deviceBytes = Math.max(all.deviceBytes, sort.wantedDeviceBudget);
    all.merging = all.merging.plusNanos(sort.mergeNanos);
    all.sorting = all.sorting.plus(sorting);
    if (all.isAdvised
        || all.merging.compareTo(NOTABLE_MERGING) < 0
        || all.merging.toNanos() < NOTABLE_SHARE * all.sorting.toNanos()) {
      return Optional.empty();
    }
    all.isAdvised = true;
    return Optional.of(
        ("In this executor, the sorts of %s have so far spent %d s of their %d s merging rows that"
                + " Sortie could have sorted in one pass. To save that, raise %s.")
            .formatted(query, all.merging.toSeconds(), all.sorting.toSeconds(), settings(all)));
  }

  /** Raising only one of two would gain nothing. */
  private static String settings(QueryMerging wanted) {
    List<String> raised = new ArrayList<>();
    if (wanted.deviceBytes > 0) {
      raised.add(
          "%s to %dm".formatted(Setting.DEVICE_MEMORY.key(), (wanted.deviceBytes >> 20) + 1));
    }
    if (wanted.hostBytes > 0) {
      raised.add("%s to %dm".formatted(Setting.HOST_MEMORY.key(), (wanted.hostBytes >> 20) + 1));
      raised.add("spark.executor.memoryOverhead by as much as that grows");
    }
    return String.join(", and ", raised);
  }
}
