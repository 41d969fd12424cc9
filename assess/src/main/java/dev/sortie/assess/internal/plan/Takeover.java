package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Which of Spark's operators Sortie would take, by the planner's rules as far as a log shows. */
public final class Takeover {
  private static final Pattern SPARKS_SHUFFLE =
      Pattern.compile("(?i)(tungsten-)?sort|org.apache.spark.shuffle.sort.SortShuffleManager");
  private static final Pattern SEES_PARTITIONS =
      Pattern.compile("^Sample |\\b(randn?|monotonically_increasing_id|SPARK_PARTITION_ID)\\(");
  private static final Pattern PICKS =
      Pattern.compile(
          "(?:partial_)?(?:(?:first|last|any_value)\\(.*, false\\)|m(?:in|ax)_by\\(.*)");
  private static final Pattern EXTREME = Pattern.compile("(?:partial_)?m(?:in|ax)\\(.*");

  /** Those of the kinds that Sortie takes, in the plan's order. */
  public final List<PlanNode> candidates = new ArrayList<>();

  private final IdentityHashMap<PlanNode, Optional<String>> refusals = new IdentityHashMap<>();
  private final Operators operators;
  private final LoggedQuery query;
  private final boolean seesPartitions;

  public Takeover(Operators operators) {
    this.operators = operators;
    query = operators.query;
    seesPartitions =
        operators.all.stream()
            .anyMatch(node -> SEES_PARTITIONS.matcher(node.text()).find() && isOverHash(node));
    for (PlanNode node : operators.all) {
      if (isCandidate(node)) {
        candidates.add(node);
        refusals.put(node, decide(node));
      }
    }
  }

  /** An {@code orderBy} hides the exchanges under it, and a subquery gives no rows. */
  private static boolean isOverHash(PlanNode node) {
    for (PlanNode child : node.children()) {
      if (child.text().startsWith("Exchange hash")
          || (!Operators.isRange(child)
              && !child.name().contains("Subquery")
              && isOverHash(child))) {
        return true;
      }
    }
    return false;
  }

  private boolean isCandidate(PlanNode node) {
    return switch (operators.kind(node)) {
      case SORT, TOP_K -> true;
      case EXCHANGE ->
          Operators.isRange(node) || (query.fedSort(node) && !node.text().contains("RoundRobin"));
      case WINDOW, GROUP_LIMIT -> followsSort(node);
      case AGGREGATE -> picksOneRow(node) && followsSort(node);
      case WRITE ->
          LoggedWrite.of(node).isParquet()
              && followsSort(node)
              && Operators.stageUnder(node).stream()
                  .noneMatch(below -> below.name().matches("Sortie(WriteFiles|IcebergWrite)"));
      default -> false;
    };
  }

  private boolean followsSort(PlanNode node) {
    return Operators.stageUnder(node).stream()
        .anyMatch(
            below ->
                switch (operators.kind(below)) {
                  case SORT, TOP_K -> true;
                  case SORTIE -> !below.name().endsWith("Exchange");
                  default -> false;
                });
  }

  /** As {@code dropDuplicates} and {@code max_by} do. */
  static boolean picksOneRow(PlanNode node) {
    if (!node.text().startsWith("SortAggregate(key=[") || node.text().contains("(key=[],")) {
      return false;
    }
    List<String> calls = PlanText.items(node.text(), "functions=[");
    if (calls.size() == 1 && EXTREME.matcher(calls.get(0)).matches()) {
      return true;
    }
    return calls.stream().allMatch(call -> PICKS.matcher(call).matches())
        && calls.stream().map(call -> call.substring(0, call.indexOf('('))).distinct().count() < 2;
  }

  private Optional<String> decide(PlanNode node) {
    return switch (operators.kind(node)) {
      case TOP_K -> shuffleRefusal();
      case EXCHANGE ->
          seesPartitions && !Operators.isRange(node)
              ? Optional.of("a sample, rand or an id can see the partitions")
              : shuffleRefusal();
      case WINDOW -> WindowCalls.refusal(node);
      case WRITE -> LoggedWrite.of(node).refusal(query);
      default -> Optional.empty();
    };
  }

  private Optional<String> shuffleRefusal() {
    return SPARKS_SHUFFLE.matcher(query.setting("spark.shuffle.manager", "sort")).matches()
            || query.isSet("spark.sortie.remoteShuffle", true)
        ? Optional.empty()
        : Optional.of("the shuffle manager is another, and spark.sortie.remoteShuffle is false");
  }

  /** Why Sortie would leave one of the candidates, if it would. */
  public Optional<String> refusal(PlanNode node) {
    return refusals.getOrDefault(node, Optional.empty());
  }

  boolean wouldTake(PlanNode node) {
    return refusals.containsKey(node) && refusal(node).isEmpty();
  }
}
