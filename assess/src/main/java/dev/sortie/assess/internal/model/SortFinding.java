package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.PlanNode;
import dev.sortie.assess.internal.plan.LoggedWrite;
import dev.sortie.assess.internal.plan.OperatorKind;
import dev.sortie.assess.internal.plan.Operators;
import dev.sortie.assess.internal.plan.Takeover;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A sort, exchange, window, group limit or write in one run of a query.
 *
 * @param verdict who ran it or would, in words
 */
public record SortFinding(
    String operator, String verdict, long rows, long spillBytes, long gpuFaults) {
  private static final String GPU_RUNS = "runs on the GPU";
  private static final String CPU_RUNS = "runs on the CPU";
  private static final String GPU_PAGES = "pages encoded on the GPU";
  private static final String CPU_PAGES = "pages encoded on the CPU";
  private static final String LEFT = "left to Spark, because ";

  private static final Pattern SORTS = Pattern.compile("Sort(?!Merge)|Top[NK]|TakeOrdered|Window");

  /** Where Spark records what the driver's plugin tells the executors'. */
  private static final String PLUGINS_NOTE = "spark.plugins.internal.conf.dev.sortie.SortiePlugin.";

  static List<SortFinding> of(Operators operators, Takeover takeover) {
    List<SortFinding> findings = new ArrayList<>();
    for (PlanNode node : operators.all) {
      OperatorKind kind = operators.kind(node);
      if (kind == OperatorKind.SORTIE && !node.name().equals("SortieRankOutput")) {
        findings.add(of(operators, node, "taken by Sortie" + backend(operators.query, node)));
      } else if (kind.isOtherEngine() && SORTS.matcher(node.name()).find()) {
        findings.add(of(operators, node, "run by " + kind.engine()));
      }
    }
    for (PlanNode node : takeover.candidates) {
      findings.add(of(operators, node, verdictOnSparks(operators, takeover, node)));
    }
    return findings;
  }

  private static SortFinding of(Operators operators, PlanNode node, String verdict) {
    LoggedQuery query = operators.query;
    boolean isWrite = operators.kind(node) == OperatorKind.WRITE;
    return new SortFinding(
        isWrite
            ? (LoggedWrite.of(node).isIceberg() ? "Iceberg write" : "Parquet write")
            : query.textOf(node),
        verdict,
        isWrite || node.metrics().containsKey(CPU_PAGES)
            ? query.stages().stream().mapToLong(LoggedStage::rowsWritten).sum()
            : operators.rowsInto(node),
        query.total(node, "spill size"),
        query.total(node, "GPU faults"));
  }

  private static String backend(LoggedQuery query, PlanNode node) {
    boolean writes = node.metrics().containsKey(CPU_PAGES);
    long onGpu = query.total(node, writes ? GPU_PAGES : GPU_RUNS);
    long onCpu = query.total(node, writes ? CPU_PAGES : CPU_RUNS);
    if (onGpu > 0 && onCpu > 0) {
      return ", in %d %s on the GPU and %d on the CPU"
          .formatted(onGpu, writes ? "pages" : "runs", onCpu);
    }
    if (onGpu + onCpu == 0) {
      return "";
    }
    return onGpu > 0 ? ", on the GPU" : ", on the CPU";
  }

  public static boolean usedGpu(Operators operators) {
    LoggedQuery query = operators.query;
    return operators.all.stream()
        .anyMatch(node -> query.total(node, GPU_RUNS) + query.total(node, GPU_PAGES) > 0);
  }

  private static boolean hasPlugin(LoggedQuery query) {
    return (query.setting("spark.plugins", "") + query.setting("spark.sql.extensions", ""))
        .contains("dev.sortie.");
  }

  static boolean hadSortie(LoggedQuery query) {
    return hasPlugin(query) && !query.isSet("spark.sortie.enabled", false);
  }

  private static String verdictOnSparks(Operators operators, Takeover takeover, PlanNode node) {
    LoggedQuery query = operators.query;
    Optional<String> refusal = takeover.refusal(node);
    if (refusal.isPresent()) {
      return LEFT + refusal.get();
    }
    if (!hasPlugin(query)) {
      return "Sortie would take it";
    }
    OperatorKind kind = operators.kind(node);
    String feature =
        switch (kind) {
          case WINDOW -> "spark.sortie.window";
          case WRITE -> "spark.sortie.parquetWriter";
          default -> "spark.sortie.enabled";
        };
    for (String setting : List.of("spark.sortie.enabled", feature)) {
      if (query.isSet(setting, false)) {
        return LEFT + setting + " was false";
      }
    }
    String misfit = query.setting(PLUGINS_NOTE + "misfit", "");
    if (!misfit.isEmpty()) {
      return LEFT + misfit;
    }
    return kind == OperatorKind.SORT || kind == OperatorKind.TOP_K
        ? LEFT + "it was planned elsewhere first, as a cached or reused part is"
        : "left to Spark; Sortie.explain gives the reason";
  }
}
