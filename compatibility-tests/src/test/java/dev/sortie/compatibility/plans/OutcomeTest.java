package dev.sortie.compatibility.plans;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("every-spark")
class OutcomeTest {
  private static final Outcome STOCK = outcome(30, "Exchange", "Sort");

  @Test
  void onlyAParallelRankingExplainsAnotherExchange() {
    assertTrue(isExplained(30, "Exchange", "SortieExchange", "SortieRank"));
    assertFalse(isExplained(30, "Exchange", "SortieExchange", "SortieSort"));
    assertFalse(isExplained(30, "Exchange", "SortieExchange", "SortieExchange", "SortieRank"));
  }

  @Test
  void anInputIsObservedNoMoreOftenThanItsExchangesReadIt() {
    assertTrue(isExplained(10, "SortieExchange"));
    assertFalse(isExplained(9, "SortieExchange"));
    assertFalse(isExplained(31, "SortieExchange", "SortieRank"));
    assertTrue(isExplained(60, "Exchange", "SortieExchange", "SortieRank"));
    assertFalse(isExplained(61, "Exchange", "SortieExchange", "SortieRank"));
  }

  private static boolean isExplained(int observedRows, String... operators) {
    return outcome(observedRows, operators).isExplainedBySavingsOver(STOCK);
  }

  private static Outcome outcome(int observedRows, String... operators) {
    List<String> observed = List.of("(rows,[" + observedRows + ",0])");
    return new Outcome("", List.of(), List.of(), observed, List.of(operators));
  }
}
