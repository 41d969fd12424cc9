package dev.sortie.compatibility.plans;

import java.util.Optional;
import java.util.stream.Stream;

/** What Sortie's run must have in common with stock Spark's, gravest first. */
enum Aspect {
  ERROR,
  ROWS,
  ORDER,
  STOCK_SORTS,
  OBSERVED_METRICS,
  SORTS,
  EXCHANGES;

  static Optional<Aspect> firstBroken(Outcome stock, Outcome ours) {
    return Stream.of(values()).filter(aspect -> !aspect.holds(stock, ours)).findFirst();
  }

  boolean mayChangeWithLessWork() {
    return this == OBSERVED_METRICS || this == EXCHANGES;
  }

  boolean holds(Outcome stock, Outcome ours) {
    return switch (this) {
      // Any other error means that the recipe tested nothing.
      case ERROR ->
          ours.error().equals(stock.error())
              && (!ours.failed() || ours.error().equals(Transforms.PLANTED_ERROR));
      case ROWS, ORDER, OBSERVED_METRICS, SORTS -> of(stock).equals(of(ours));
      case STOCK_SORTS -> ours.stockSorts() == 0;
      case EXCHANGES -> ours.exchanges() <= stock.exchanges();
    };
  }

  Object of(Outcome outcome) {
    return switch (this) {
      case ERROR -> outcome.failed() ? outcome.error() : "none";
      case ROWS -> outcome.rows();
      case ORDER -> outcome.order();
      case STOCK_SORTS -> outcome.stockSorts();
      case OBSERVED_METRICS -> outcome.observed();
      case SORTS -> outcome.stockSorts() + outcome.sortieSorts();
      case EXCHANGES -> outcome.exchanges();
    };
  }
}
