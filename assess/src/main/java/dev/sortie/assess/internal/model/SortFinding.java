package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.ArrayList;
import java.util.List;

/**
 * A sort or an exchange in one run of a query.
 *
 * @param verdict who ran it or would, in words
 */
public record SortFinding(
    String operator, String verdict, long rows, long spillBytes, long gpuFaults) {
  static final String GPU_RUNS = "runs on the GPU";
  private static final String CPU_RUNS = "runs on the CPU";

  /** Where Spark records what the driver's plugin tells the executors'. */
  private static final String PLUGINS_NOTE = "spark.plugins.internal.conf.dev.sortie.SortiePlugin.";

  static List<SortFinding> of(LoggedQuery query, Operators operators) {
    List<SortFinding> findings = new ArrayList<>();
    for (PlanNode node : operators.all) {
      if (node.metrics().containsKey(CPU_RUNS)) {
        findings.add(of(query, node, "taken by Sortie" + backend(query, node)));
      }
    }
    for (PlanNode node : operators.replaceable) {
      findings.add(of(query, node, verdictOnSparks(query, operators, node)));
    }
    return findings;
  }

  private static SortFinding of(LoggedQuery query, PlanNode node, String verdict) {
    long rows =
        node.name().endsWith("Exchange")
            ? query.total(node, Operators.ROWS_WRITTEN)
            : query.stages().stream().mapToLong(stage -> Operators.rowsInto(node, stage)).sum();
    return new SortFinding(
        query.textOf(node).replaceAll("#\\d+L?|, \\[plan_id=\\d+]|, (true|false), 0$", ""),
        verdict,
        rows,
        query.total(node, "spill size"),
        query.total(node, "GPU faults"));
  }

  private static String backend(LoggedQuery query, PlanNode node) {
    long onGpu = query.total(node, GPU_RUNS);
    long onCpu = query.total(node, CPU_RUNS);
    if (onGpu > 0 && onCpu > 0) {
      return ", in %d runs on the GPU and %d on the CPU".formatted(onGpu, onCpu);
    }
    if (onGpu + onCpu == 0) {
      return ", with nothing to sort";
    }
    return onGpu > 0 ? ", on the GPU" : ", on the CPU";
  }

  static boolean hasPlugin(LoggedQuery query) {
    return (query.setting("spark.plugins", "") + query.setting("spark.sql.extensions", ""))
        .contains("dev.sortie.");
  }

  static boolean isTurnedOff(LoggedQuery query) {
    return query.setting("spark.sortie.enabled", "").equalsIgnoreCase("false");
  }

  private static String verdictOnSparks(LoggedQuery query, Operators operators, PlanNode node) {
    if (!operators.wouldTake(node)) {
      return "left to Spark, because " + operators.exchangeRefusal().orElseThrow();
    }
    if (!hasPlugin(query)) {
      return "Sortie would take it";
    }
    if (isTurnedOff(query)) {
      return "left to Spark, because spark.sortie.enabled was false";
    }
    String misfit = query.setting(PLUGINS_NOTE + "misfit", "");
    return "left to Spark, because "
        + (misfit.isEmpty()
            ? "it was planned elsewhere first, as a cached or reused part is"
            : misfit);
  }
}
