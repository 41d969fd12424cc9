package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.PlanNode;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;

/** Names a query by its plan, alike with and without Sortie, and from one day's run to the next. */
final class Fingerprints {
  /** Sortie renames, joins, adds or removes these. */
  private static final Pattern CHANGING =
      Pattern.compile(
          "Sort|Sortie.*|Exchange|TakeOrderedAndProject|Window.*|WholeStageCodegen.*|InputAdapter"
              + "|ColumnarToRow|AdaptiveSparkPlan");

  private static final Pattern SORT_KEY = Pattern.compile("(?<![\\w)])[\\w)]++ (ASC|DESC) NULLS");

  /** Ids, addresses, dates and other constants, but not the digits that end a name. */
  private static final Pattern NUMBERS =
      Pattern.compile("#\\d+L?|(@|0x)\\p{XDigit}+|\\p{XDigit}{8}(-\\p{XDigit}+){4}|\\b\\d+");

  private Fingerprints() {}

  static String withoutNumbers(String text) {
    return NUMBERS.matcher(text).replaceAll("");
  }

  static String of(PlanNode plan) {
    Set<String> parts = new TreeSet<>();
    collect(plan, false, parts);
    byte[] all = String.join("\n", parts).getBytes(StandardCharsets.UTF_8);
    return UUID.nameUUIDFromBytes(all).toString().substring(0, 13);
  }

  private static void collect(PlanNode node, boolean isUnderGroupLimit, Set<String> parts) {
    String text = withoutNumbers(node.text());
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
    node.children().forEach(child -> collect(child, isLimiting, parts));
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
