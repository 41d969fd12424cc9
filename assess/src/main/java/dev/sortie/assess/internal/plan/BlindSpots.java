package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The places where a query sorts, or may, with no {@code Sort} in its plan. */
public final class BlindSpots {
  private static final String LEFT = ", which Sortie leaves to Spark";
  private static final Pattern SORTING_FUNCTION =
      Pattern.compile(
          "(?:\\b|partial_)(percentile(?:_approx|_disc|_cont)?|approx_percentile|sort_array|array_sort|listagg)\\(");

  private BlindSpots() {}

  /** Each completes the words "cannot see". */
  public static List<String> of(Operators operators) {
    LoggedQuery query = operators.query;
    Set<String> spots = new LinkedHashSet<>();
    for (PlanNode node : operators.all) {
      if (operators.kind(node).isOtherEngine()) {
        spots.add(
            "into the operators of "
                + operators.kind(node).engine()
                + ", which Sortie does not replace");
      } else if (node.name().equals(PlanNode.TOO_DEEP)) {
        spots.add("the part of its plan that is over " + PlanNode.MOST_DEPTH + " nodes deep");
      } else if (node.name().startsWith("Scan ExistingRDD") || node.name().equals("Scan")) {
        spots.add(
            "into the RDD that it reads, as in foreachBatch or Delta's MERGE, which may sort");
      } else if (node.text().contains("AS __RPI_child_col__")) {
        spots.add("what Sortie saves of Delta's scans for a Z-order, by making them one");
      } else if (query.total(node, "number of sort fallback tasks") > 0) {
        spots.add("the sort that an aggregate fell back on" + LEFT);
      } else if (node.text().startsWith("Exchange RoundRobin")
          && !query.isSet("spark.sql.execution.sortBeforeRepartition", false)) {
        spots.add("the sort inside a repartition with no keys" + LEFT);
      }
      Matcher function = SORTING_FUNCTION.matcher(node.text());
      if (function.find() && operators.kind(node) != OperatorKind.WRITE) {
        spots.add(
            "the sort inside "
                + (function.group(1).equals("percentile")
                    ? "median or percentile"
                    : function.group(1))
                + LEFT);
      }
    }
    boolean hidesWriter =
        !operators.has(OperatorKind.WRITE)
            && query.stages().stream().anyMatch(stage -> stage.rowsWritten() > 0);
    if (query.stages().stream().anyMatch(query::hasUnplannedSort)) {
      spots.add(
          hidesWriter
              ? "the sort that its writer ran after planning" + LEFT + " if Delta added it"
              : "a sort that its tasks ran and its plan does not show");
    } else if (hidesWriter) {
      spots.add("into a writer such as Delta's, which is in no plan and may sort");
    }
    return List.copyOf(spots);
  }
}
