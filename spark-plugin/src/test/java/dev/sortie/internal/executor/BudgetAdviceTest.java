package dev.sortie.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BudgetAdviceTest {
  private final BudgetAdvice advice = new BudgetAdvice();

  private Optional<String> sort(
      String query, int hostMib, int deviceMib, int merging, int seconds) {
    OperatorStatistics sort = new OperatorStatistics();
    sort.wantedHostBudget = (long) hostMib << 20;
    sort.wantedDeviceBudget = (long) deviceMib << 20;
    sort.mergeNanos = Duration.ofSeconds(merging).toNanos();
    return advice.add(query, sort, Duration.ofSeconds(seconds));
  }

  @Test
  void namesTheQueryTheGainAndEveryBudgetOnce() {
    assertEquals(Optional.empty(), sort("query 7", 500, 0, 6, 20));
    assertEquals(
        Optional.of(
            "In this executor, the sorts of query 7 have so far spent 12 s of their 40 s merging rows"
                + " that Sortie could have sorted in one pass. To save that, raise"
                + " spark.sortie.memory.device to 901m, and spark.sortie.memory.host to 501m, and"
                + " spark.executor.memoryOverhead by as much as that grows."),
        sort("query 7", 300, 900, 6, 20));
    assertEquals(Optional.empty(), sort("query 7", 500, 0, 60, 70));
    assertTrue(sort("query 8", 0, 900, 60, 70).orElseThrow().endsWith("device to 901m."));
  }

  @Test
  void smallQueriesDoNotAddUpToAWarning() {
    for (int id = 0; id < 500; id++) {
      assertEquals(Optional.empty(), sort("query " + id, 500, 0, 9, 10));
    }
  }

  @Test
  void saysNothingOfMergingThatIsASmallPartOrThatNoBudgetCaused() {
    assertEquals(Optional.empty(), sort("query 1", 500, 0, 60, 3600));
    assertEquals(Optional.empty(), sort("query 2", 0, 0, 60, 70));
  }
}
