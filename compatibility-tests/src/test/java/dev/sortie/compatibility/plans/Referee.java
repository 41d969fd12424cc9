package dev.sortie.compatibility.plans;

import java.util.Map;
import java.util.Optional;

/** Runs a recipe both ways, and says whether a difference is Sortie's fault. */
final class Referee {
  private static final String PLUMBING = ".*(CreateView|Codegen|InputAdapter|QueryStage|Project).*";
  private static final int REPEATS = 4;

  /** Errors of Spark's own, which come before any sort runs. */
  private static final Map<String, String> SPARKS_FAULTS =
      Map.of(
          "(?s).*BarrierJobUnsupportedRDDChainException.*",
              "Spark refuses a union or a coalesce in a barrier stage",
          "(?s)java.lang.NullPointerException.*OrcFilters\\$.castLiteralValue.*",
              "Spark fails to push a scalar subquery that is null down to ORC",
          "(?s).*AnalysisException: \\[UNRESOLVED_COLUMN\\S* .*? name (\\S+) cannot be resolved.*following\\? \\[\\1,.*",
              "Spark fails to resolve a column in a join of a checkpoint with its source");

  private final Workbench bench;

  /**
   * @param broken the first aspect in which the outcomes differ
   * @param excuse why Sortie is not to blame for that
   */
  record Verdict(Outcome stock, Outcome ours, Optional<Aspect> broken, Optional<String> excuse) {
    boolean isUnexplained() {
      return broken.isPresent() && excuse.isEmpty();
    }

    String describe() {
      Aspect aspect = broken.orElseThrow();
      return "%s\n  stock:  %s\n  Sortie: %s\n"
              .formatted(aspect, clip(aspect.of(stock)), clip(aspect.of(ours)))
          + "  stock's operators:  %s\n  Sortie's operators: %s\n"
              .formatted(shape(stock), shape(ours));
    }

    private static String shape(Outcome outcome) {
      return clip(outcome.operators().stream().filter(name -> !name.matches(PLUMBING)).toList());
    }

    private static String clip(Object value) {
      String text = value.toString();
      return text.length() <= 900 ? text : text.substring(0, 900) + " ...";
    }
  }

  Referee(Workbench bench) {
    this.bench = bench;
  }

  Verdict judge(Recipe recipe) {
    Outcome stock = bench.run(recipe, false);
    Outcome ours = comparable(recipe, stock, bench.run(recipe, true));
    Optional<Aspect> broken = Aspect.firstBroken(stock, ours);
    return new Verdict(
        stock, ours, broken, broken.flatMap(aspect -> excuse(recipe, aspect, stock, ours)));
  }

  /** Sortie's outcome, or that of a run without its savings if they explain a difference. */
  private Outcome comparable(Recipe recipe, Outcome stock, Outcome ours) {
    boolean isExplained =
        Aspect.firstBroken(stock, ours).filter(Aspect::mayChangeWithLessWork).isPresent()
            && ours.isExplainedBySavingsOver(stock);
    return isExplained ? bench.run(recipe, true, false) : ours;
  }

  private boolean agree(Recipe recipe, Outcome stock, Outcome ours) {
    return Aspect.firstBroken(stock, comparable(recipe, stock, ours)).isEmpty();
  }

  private Optional<String> excuse(Recipe recipe, Aspect aspect, Outcome stock, Outcome ours) {
    for (Map.Entry<String, String> fault : SPARKS_FAULTS.entrySet()) {
      if (stock.error().matches(fault.getKey()) && ours.error().matches(fault.getKey())) {
        return Optional.of(fault.getValue());
      }
    }
    if (recipe.isAdaptive() && agreeAnotherTime(recipe, aspect, stock, ours)) {
      return Optional.of("adaptive execution replans by which stage ends first");
    }
    return Optional.empty();
  }

  /**
   * Which stage ends first decides the joins, and whether a branch beside an empty one runs at all.
   * Sortie gets another try only at counts of operators: its first rows, error and metrics must be
   * ones that stock Spark also gives.
   */
  private boolean agreeAnotherTime(Recipe recipe, Aspect aspect, Outcome stock, Outcome ours) {
    boolean ofOperators = aspect == Aspect.SORTS || aspect == Aspect.EXCHANGES;
    boolean ofWhatRan = aspect == Aspect.ERROR || aspect == Aspect.OBSERVED_METRICS;
    for (int i = 0; i < REPEATS && (ofOperators || ofWhatRan); i++) {
      if (agree(recipe, bench.run(recipe, false), ours)
          || (ofOperators && agree(recipe, stock, bench.run(recipe, true)))) {
        return true;
      }
    }
    return false;
  }
}
