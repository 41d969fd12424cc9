package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.LoggedQuery;
import java.util.List;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Gathers the runs of one query, and keeps the details of the longest. */
final class QueryRuns {
  /** What makes two runs those of one query. A micro-batch's number does not set it apart. */
  record Identity(String fingerprint, String description, boolean ranOnSortie) {
    static Identity of(LoggedQuery query, Operators operators) {
      return new Identity(
          Fingerprints.of(query.firstPlan()),
          Fingerprints.withoutNumbers(query.description()),
          operators.all.stream().anyMatch(Operators::isSorties));
    }
  }

  static final String NO_GAIN = "would gain nothing: ";

  private final Identity identity;
  private final DescriptiveStatistics taskSeconds = new DescriptiveStatistics();
  private final DescriptiveStatistics seconds = new DescriptiveStatistics();
  private Estimate estimate = Estimate.NOTHING;
  private int runs;
  private long spillBytes;
  private long gpuFaults;
  private double longest = -1;
  private String description = "";
  private boolean readsRdd;
  private boolean hadSortie;
  private boolean usedGpu;
  private List<SortFinding> sorts = List.of();
  private List<StageWork> stages = List.of();

  QueryRuns(Identity identity) {
    this.identity = identity;
  }

  /** Returns what the run adds to its application's estimate. */
  Estimate add(LoggedQuery query, Operators operators) {
    hadSortie = SortFinding.hasPlugin(query) && !SortFinding.isTurnedOff(query);
    List<StageWork> work =
        hadSortie
            ? List.of()
            : query.stages().stream().map(stage -> StageMeter.measure(operators, stage)).toList();
    double time = query.taskSeconds();
    Estimate own = Estimate.of(time, saving(time, work, false), saving(time, work, true));
    List<SortFinding> found = SortFinding.of(query, operators);
    runs++;
    readsRdd |= operators.all.stream().anyMatch(node -> node.name().startsWith("Scan ExistingRDD"));
    usedGpu |= operators.all.stream().anyMatch(node -> query.total(node, SortFinding.GPU_RUNS) > 0);
    estimate = estimate.plus(own);
    spillBytes += found.stream().mapToLong(SortFinding::spillBytes).sum();
    gpuFaults += found.stream().mapToLong(SortFinding::gpuFaults).sum();
    if (query.hasSucceeded()) {
      taskSeconds.addValue(time);
      seconds.addValue(query.seconds());
    }
    if (time > longest) {
      longest = time;
      description = query.description();
      sorts = found;
      stages = work;
    }
    return own.gainsNothing() ? Estimate.of(time, Bounds.ZERO, Bounds.ZERO) : own;
  }

  private static Bounds saving(double taskSeconds, List<StageWork> stages, boolean hasGpu) {
    return Bounds.ofSaving(
        taskSeconds, stages.stream().mapToDouble(stage -> stage.savedSeconds(hasGpu)).sum());
  }

  Estimate estimate() {
    return estimate;
  }

  private String remark() {
    long unfinished = runs - taskSeconds.getN();
    if (unfinished > 0) {
      return "%d of its %d runs failed or had not ended, and count only as far as they got"
          .formatted(unfinished, runs);
    }
    if (identity.ranOnSortie()) {
      return "ran on Sortie";
    }
    if (hadSortie && !sorts.isEmpty()) {
      return "Sortie was on, and took nothing";
    }
    if (!estimate.gainsNothing()) {
      return "";
    }
    if (readsRdd) {
      return "not assessed: it reads an RDD, as in foreachBatch, whose sorts no plan of its shows";
    }
    return NO_GAIN + (sorts.isEmpty() ? "it does not sort" : "it hardly sorts");
  }

  QuerySummary summary(boolean withDetails) {
    return new QuerySummary(
        identity.fingerprint(),
        description,
        remark(),
        identity.ranOnSortie(),
        usedGpu,
        runs,
        median(taskSeconds),
        median(seconds),
        estimate,
        spillBytes,
        gpuFaults,
        withDetails ? sorts : List.of(),
        withDetails ? stages : List.of());
  }

  private static double median(DescriptiveStatistics values) {
    return values.getN() == 0 ? 0 : values.getPercentile(50);
  }
}
