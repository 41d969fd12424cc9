package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.log.PlanNode;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What a plan's node is, by the first word of its name. */
public enum OperatorKind {
  SORTIE("Sortie.*"),
  RAPIDS("Gpu[A-Z].*"),
  COMET("Comet.*"),
  PHOTON("Photon.*"),
  GLUTEN(".*Transformer|.*Velox.*|CH[A-Z].*|Columnar(Broadcast)?Exchange"),
  AURON("Native[A-Z].*"),
  SORT("Sort"),
  TOP_K("TakeOrderedAndProject"),
  EXCHANGE("Exchange"),
  WINDOW("Window|RunningWindowFunction"),
  GROUP_LIMIT("WindowGroupLimit"),
  AGGREGATE(".*Aggregate"),
  JOIN("SortMergeJoin.*|.*HashJoin.*"),
  WRITE("InsertInto.*|AppendData|Overwrite.*|ReplaceData|WriteDelta|WriteToDataSourceV2"),
  SCAN(".*Scan|Range"),
  PROJECTION("Project|Filter"),
  /** It hands rows on at next to no cost. */
  WRAPPER(
      "WholeStageCodegen|InputAdapter|AdaptiveSparkPlan|.*QueryStage|AQEShuffleRead|ReusedExchange"
          + "|ColumnarToRow|WriteFiles|Union|Coalesce|.*Limit|BroadcastExchange|.*Subquery.*"),
  OTHER(".*");

  private final Pattern names;

  OperatorKind(String names) {
    this.names = Pattern.compile(names);
  }

  public static OperatorKind of(PlanNode node) {
    String name = node.name().startsWith("Execute ") ? afterSpace(node.name()) : node.name();
    String word = StringUtils.substringBefore(name, " ");
    for (OperatorKind kind : values()) {
      if (kind.names.matcher(word).matches()) {
        return kind;
      }
    }
    return OTHER;
  }

  private static String afterSpace(String name) {
    return StringUtils.substringAfter(name, " ");
  }

  public boolean isOtherEngine() {
    return compareTo(RAPIDS) >= 0 && compareTo(AURON) <= 0;
  }

  /** The name of another engine. */
  public String engine() {
    return this == RAPIDS
        ? name()
        : StringUtils.capitalize(StringUtils.lowerCase(name(), Locale.ROOT));
  }
}
