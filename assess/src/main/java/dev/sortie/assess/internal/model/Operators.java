package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** A logged plan's operators, which of Spark's Sortie would take, and the rows that each got. */
final class Operators {
  static final String OUTPUT_ROWS = "number of output rows";
  static final String ROWS_WRITTEN = "shuffle records written";
  static final String ROWS_READ = "records read";
  static final String DATA_SIZE = "data size";

  /** For the rows of a source that does not name its columns. */
  private static final int TYPICAL_ROW_BYTES = 100;

  private static final int TYPICAL_STRING_BYTES = 32;

  /** Each once, however often it is reused. */
  final List<PlanNode> all = new ArrayList<>();

  /** Spark's sorts, top-ks and exchanges of the kinds that Sortie takes. */
  final List<PlanNode> replaceable = new ArrayList<>();

  private final LoggedQuery query;
  private final Set<Map<String, Long>> seen = new HashSet<>();

  Operators(LoggedQuery query) {
    this.query = query;
    visit(query.plan());
  }

  private void visit(PlanNode node) {
    if (!node.metrics().isEmpty() && !seen.add(node.metrics())) {
      return;
    }
    all.add(node);
    boolean isWanted =
        isRange(node) || (query.fedSort(node) && !node.text().contains("RoundRobin"));
    if (isSort(node) || isTopK(node) || (isExchange(node) && isWanted)) {
      replaceable.add(node);
    }
    node.children().forEach(this::visit);
  }

  static boolean isSort(PlanNode node) {
    return node.name().equals("Sort");
  }

  static boolean isTopK(PlanNode node) {
    return node.name().equals("TakeOrderedAndProject");
  }

  static boolean isExchange(PlanNode node) {
    return node.name().equals("Exchange");
  }

  static boolean isRange(PlanNode node) {
    return node.text().startsWith("Exchange rangepartitioning");
  }

  static boolean isSorties(PlanNode node) {
    return node.name().startsWith("Sortie");
  }

  /** Why Sortie would leave this application's exchanges and top-ks, if it would. */
  Optional<String> exchangeRefusal() {
    String manager = query.setting("spark.shuffle.manager", "sort");
    return manager.matches("(?i)(tungsten-)?sort|org.apache.spark.shuffle.sort.SortShuffleManager")
            || query.setting("spark.sortie.remoteShuffle", "").equalsIgnoreCase("true")
        ? Optional.empty()
        : Optional.of("the shuffle manager is another, and spark.sortie.remoteShuffle is false");
  }

  boolean wouldTake(PlanNode node) {
    return isSort(node) || exchangeRefusal().isEmpty();
  }

  /** The nodes below this one that run in its stage, with the exchanges that feed that stage. */
  static List<PlanNode> stageUnder(PlanNode node) {
    List<PlanNode> nodes = new ArrayList<>();
    for (PlanNode child : node.children()) {
      if (!child.name().matches("Broadcast(Exchange|QueryStage)|.*Subquery.*")) {
        nodes.add(child);
        if (!child.name().endsWith("Exchange") || child.name().equals("ReusedExchange")) {
          nodes.addAll(stageUnder(child));
        }
      }
    }
    return nodes;
  }

  /** Most operators that count no rows pass on as many as they get. */
  static long rowsInto(PlanNode node, LoggedStage stage) {
    return node.children().stream().mapToLong(child -> rowsFrom(child, stage)).sum();
  }

  static long rowsFrom(PlanNode node, LoggedStage stage) {
    if (node.name().matches("(Sortie)?Exchange")) {
      return stage.value(node, ROWS_READ);
    }
    return node.metrics().containsKey(OUTPUT_ROWS)
        ? stage.value(node, OUTPUT_ROWS)
        : rowsInto(node, stage);
  }

  /** The bytes of a row that a node gets: known from an exchange, or else guessed from a scan. */
  double rowBytes(PlanNode node) {
    List<PlanNode> sources =
        isExchange(node) || node.children().isEmpty() ? List.of(node) : stageUnder(node);
    for (PlanNode source : sources) {
      if (query.total(source, DATA_SIZE) > 0 && query.total(source, ROWS_WRITTEN) > 0) {
        return (double) query.total(source, DATA_SIZE) / (double) query.total(source, ROWS_WRITTEN);
      }
      if (!source.schema().isEmpty()) {
        return Long.BYTES * (1.0 + StringUtils.countMatches(source.schema(), ':'))
            + TYPICAL_STRING_BYTES * StringUtils.countMatches(source.schema(), ":string");
      }
    }
    return TYPICAL_ROW_BYTES;
  }
}
