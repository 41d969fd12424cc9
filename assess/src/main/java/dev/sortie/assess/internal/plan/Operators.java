package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** A logged plan's operators, and the rows that each got. */
public final class Operators {
  static final String OUTPUT_ROWS = "number of output rows";
  static final String ROWS_WRITTEN = "shuffle records written";
  static final String ROWS_READ = "records read";
  private static final String DATA_SIZE = "data size";

  private static final Pattern OWN_STAGE =
      Pattern.compile("Broadcast(Exchange|QueryStage)|.*Subquery.*");

  /** Each once, however often it is reused. */
  public final List<PlanNode> all = new ArrayList<>();

  public final LoggedQuery query;

  private final Set<Map<String, Long>> seen = new HashSet<>();
  private final IdentityHashMap<PlanNode, OperatorKind> kinds = new IdentityHashMap<>();
  private final IdentityHashMap<PlanNode, RowShape> shapes = new IdentityHashMap<>();

  public Operators(LoggedQuery query) {
    this.query = query;
    visit(query.plan());
  }

  private void visit(PlanNode node) {
    if (node.metrics().isEmpty() || seen.add(node.metrics())) {
      all.add(node);
      for (PlanNode child : node.children()) {
        visit(child);
      }
    }
  }

  public OperatorKind kind(PlanNode node) {
    return kinds.computeIfAbsent(node, OperatorKind::of);
  }

  public boolean has(OperatorKind kind) {
    return all.stream().anyMatch(node -> kind(node) == kind);
  }

  static boolean isRange(PlanNode node) {
    return node.text().startsWith("Exchange rangepartitioning");
  }

  private static boolean isShuffle(PlanNode node) {
    return node.name().equals("Exchange") || node.name().equals("SortieExchange");
  }

  /** The nodes below this one that run in its stage, with the exchanges that feed that stage. */
  static List<PlanNode> stageUnder(PlanNode node) {
    List<PlanNode> nodes = new ArrayList<>();
    addStageUnder(node, nodes);
    return nodes;
  }

  private static void addStageUnder(PlanNode node, List<PlanNode> nodes) {
    for (PlanNode child : node.children()) {
      if (!OWN_STAGE.matcher(child.name()).matches()) {
        nodes.add(child);
        if (!isShuffle(child)) {
          addStageUnder(child, nodes);
        }
      }
    }
  }

  /** Over all the stages. */
  public long rowsInto(PlanNode node) {
    return isShuffle(node)
        ? query.total(node, ROWS_WRITTEN)
        : query.stages().stream().mapToLong(stage -> rowsInto(node, stage)).sum();
  }

  /** Most operators that count no rows pass on as many as they get. */
  long rowsInto(PlanNode node, LoggedStage stage) {
    long rows = 0;
    for (PlanNode child : node.children()) {
      rows += rowsFrom(child, stage);
    }
    return rows;
  }

  long rowsFrom(PlanNode node, LoggedStage stage) {
    if (isShuffle(node)) {
      // Both sides of a join may read one exchange, and then add to one count.
      long read = stage.value(node, ROWS_READ);
      long written = read == 0 ? 0 : query.total(node, ROWS_WRITTEN);
      return written == 0 ? read : Math.min(read, written);
    }
    return node.metrics().containsKey(OUTPUT_ROWS)
        ? stage.value(node, OUTPUT_ROWS)
        : rowsInto(node, stage);
  }

  /** Of the rows that a node gives. Only an exchange measures their bytes. */
  RowShape shape(PlanNode node) {
    RowShape shape = shapes.get(node);
    if (shape == null) {
      shape = deriveShape(node);
      shapes.put(node, shape);
    }
    return shape;
  }

  private RowShape deriveShape(PlanNode node) {
    if (!node.schema().isEmpty()) {
      return RowShape.ofSchema(node.schema());
    }
    if (kind(node) == OperatorKind.SCAN || node.children().isEmpty()) {
      return RowShape.ofColumns(Math.max(1, PlanText.length(node.text(), "[")));
    }
    RowShape input = shape(node.children().get(0));
    return switch (kind(node)) {
      case EXCHANGE -> {
        long rows = query.total(node, ROWS_WRITTEN);
        yield rows == 0
            ? input
            : input.withBytes((double) query.total(node, DATA_SIZE) / (double) rows);
      }
      case PROJECTION ->
          node.name().equals("Project")
              ? input.withColumns(PlanText.length(node.text(), "["))
              : input;
      case WINDOW -> input.withColumns(input.columns() + PlanText.length(node.text(), "["));
      case JOIN -> input.beside(shape(node.children().get(node.children().size() - 1)));
      case AGGREGATE ->
          Takeover.picksOneRow(node)
              ? input
              : RowShape.ofColumns(
                  PlanText.length(node.text(), "=[") + PlanText.length(node.text(), "functions=["));
      default -> input;
    };
  }
}
