package dev.sortie.compatibility.plans;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a run of a recipe showed. A failed run has only its error.
 *
 * @param error the planted error's condition, any other failure's root cause, or empty
 * @param rows sorted as text
 * @param order as {@link Recipe#definedOrder} gives it
 * @param observed the observed metrics of each action in turn
 * @param operators the nodes of the plans that ran, with a reused subplan counted once
 */
record Outcome(
    String error,
    List<String> rows,
    List<String> order,
    List<String> observed,
    List<String> operators) {
  private static final Pattern CONDITION = Pattern.compile("^\\[([A-Z][A-Z_0-9.]+)]");

  static Outcome of(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    Matcher condition = CONDITION.matcher(String.valueOf(root.getMessage()));
    String error =
        condition.find() && condition.group(1).equals(Transforms.PLANTED_ERROR)
            ? condition.group(1)
            : root.toString().lines().findFirst().orElseThrow()
                + Stream.of(root.getStackTrace())
                    .limit(4)
                    .map(frame -> "\n    at " + frame)
                    .collect(Collectors.joining());
    return new Outcome(error, List.of(), List.of(), List.of(), List.of());
  }

  boolean failed() {
    return !error.isEmpty();
  }

  /**
   * Whether the exchanges and the observed rows differ no more than Sortie's savings explain. Spark
   * may read an orderBy's input twice for its sample, and then once more. A parallel ranking has an
   * exchange of its own, which reads its input again where Spark's is reused.
   */
  boolean isExplainedBySavingsOver(Outcome stock) {
    long unshared = Math.max(0, exchanges() - stock.exchanges());
    return unshared <= count("SortieRank")
        && observed.size() == stock.observed.size()
        && IntStream.range(0, observed.size())
            .allMatch(
                i ->
                    observedRows(i) <= (1 + unshared) * stock.observedRows(i)
                        && stock.observedRows(i) <= 3 * observedRows(i));
  }

  /** A metric prints as {@code (name,[count,sum])}. */
  private long observedRows(int metric) {
    return Long.parseLong(observed.get(metric).replaceFirst(".*\\[(\\d+),.*", "$1"));
  }

  long stockSorts() {
    return count("Sort", "TakeOrderedAndProject");
  }

  long sortieSorts() {
    return count("SortieSort", "SortieTopK", "SortieGroupLimit", "SortieRank");
  }

  long exchanges() {
    return count("Exchange", "SortieExchange");
  }

  private long count(String... names) {
    return operators.stream().filter(List.of(names)::contains).count();
  }
}
