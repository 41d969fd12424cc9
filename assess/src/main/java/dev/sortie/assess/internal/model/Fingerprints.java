package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.PlanNode;
import dev.sortie.assess.internal.plan.LoggedWrite;
import dev.sortie.assess.internal.plan.OperatorKind;
import dev.sortie.assess.internal.plan.PlanText;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Names a query by its plan: alike with and without Sortie, from day to day, and wherever it
 * writes.
 */
public final class Fingerprints {
  /** Sortie renames, joins, adds or removes these. */
  private static final Pattern CHANGING =
      Pattern.compile(
          "Sort|Sortie.*|Exchange|TakeOrderedAndProject|Window.*|WholeStageCodegen.*|InputAdapter"
              + "|ColumnarToRow|AdaptiveSparkPlan");

  /** Iceberg's and Delta's, for which Sortie has its own functions. */
  private static final Pattern Z_ORDER = Pattern.compile(" AS ICEZVALUE|interleavebits\\(");

  private static final Pattern SORT_KEY = Pattern.compile("(?<![\\w)])[\\w)]++ (ASC|DESC) NULLS");

  /** Ids, addresses, dates and other constants, but not the digits that end a name. */
  private static final Pattern NUMBERS =
      Pattern.compile("#\\d+L?|(@|0x)\\p{XDigit}+|\\p{XDigit}{8}(-\\p{XDigit}+){4}|\\b\\d+");

  private Fingerprints() {}

  static String withoutNumbers(String text) {
    return NUMBERS.matcher(text).replaceAll("");
  }

  public static String of(PlanNode plan) {
    return of(plan, true);
  }

  /** Alike whichever tables it reads, if their columns have the same names. */
  static String ofAnyTables(PlanNode plan) {
    return of(plan, false);
  }

  private static String of(PlanNode plan, boolean namesInputs) {
    Set<String> parts = new TreeSet<>();
    collect(plan, false, namesInputs, parts);
    byte[] all = String.join("\n", parts).getBytes(StandardCharsets.UTF_8);
    return UUID.nameUUIDFromBytes(all).toString().substring(0, 13);
  }

  private static String textOf(PlanNode node, boolean namesInputs) {
    OperatorKind kind = OperatorKind.of(node);
    if (kind == OperatorKind.WRITE) {
      LoggedWrite write = LoggedWrite.of(node);
      return "write " + write.format() + " " + write.folders();
    }
    if (kind == OperatorKind.SCAN && !namesInputs) {
      return "scan " + PlanText.items(node.text(), "[");
    }
    return Z_ORDER.matcher(node.text()).find() ? "Z-order" : node.text();
  }

  private static void collect(
      PlanNode node, boolean isUnderGroupLimit, boolean namesInputs, Set<String> parts) {
    String text = withoutNumbers(textOf(node, namesInputs));
    if (node.name().equals("SortieWriteFiles")) {
      parts.add(text.substring("Sortie".length()));
    } else if (isSortAggregate(node)) {
      parts.add(text.substring(node.name().length()));
    } else if (!CHANGING.matcher(node.name()).matches()) {
      // Sortie's aggregate may do the projection above it.
      if (!(node.name().equals("Project") && readsSortAggregate(node))) {
        parts.add(text);
      }
    } else if (!isUnderGroupLimit) {
      // A range exchange's keys are listed apart, to tell an orderBy from a local sort.
      String kind = text.contains("rangepartitioning") ? "range " : "";
      SORT_KEY.matcher(text).results().forEach(key -> parts.add(kind + key.group()));
    }
    boolean isLimiting =
        node.name().equals("WindowGroupLimit")
            || isSortAggregate(node)
            || (isUnderGroupLimit && node.name().startsWith("WholeStageCodegen"));
    for (PlanNode child : node.children()) {
      collect(child, isLimiting, namesInputs, parts);
    }
  }

  /** Spark's, or a group limit in its place, which has taken in the sort under it. */
  private static boolean isSortAggregate(PlanNode node) {
    return node.name().startsWith("Sort") && node.text().startsWith(node.name() + "(key=");
  }

  private static boolean readsSortAggregate(PlanNode node) {
    return node.children().stream()
        .anyMatch(
            child ->
                child.name().equals("InputAdapter")
                    ? readsSortAggregate(child)
                    : isSortAggregate(child));
  }
}
