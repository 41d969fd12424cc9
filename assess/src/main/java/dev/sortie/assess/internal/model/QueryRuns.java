package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.cost.Costs;
import dev.sortie.assess.internal.cost.Forecast;
import dev.sortie.assess.internal.cost.StageWork;
import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.plan.BlindSpots;
import dev.sortie.assess.internal.plan.OperatorKind;
import dev.sortie.assess.internal.plan.Operators;
import dev.sortie.assess.internal.plan.StageMeter;
import dev.sortie.assess.internal.plan.Takeover;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Gathers the runs of one query, and keeps the details of the longest. */
final class QueryRuns {
  /** What makes two runs those of one query. A micro-batch's number does not set it apart. */
  record Identity(String fingerprint, String description, boolean ranOnSortie) {
    static Identity of(Operators operators) {
      return new Identity(
          Fingerprints.of(operators.query.firstPlan()),
          Fingerprints.withoutNumbers(operators.query.description()),
          operators.has(OperatorKind.SORTIE));
    }
  }

  static final String NO_GAIN = "would gain nothing: ";
  static final String LOSS = "would be slower: its sorts are too small to repay setting up";
  static final String TOOK_NOTHING = "Sortie was on, and took nothing";

  private final Identity identity;
  private final DescriptiveStatistics taskSeconds = new DescriptiveStatistics();
  private final DescriptiveStatistics seconds = new DescriptiveStatistics();
  private final Leftover leftover = new Leftover();
  private final Set<String> unseen = new LinkedHashSet<>();
  private Estimate estimate = Estimate.NOTHING;
  private int runs;
  private long spillBytes;
  private long gpuFaults;
  private double longest = -1;
  private String description = "";
  private String outline = "";
  private boolean hadSortie;
  private boolean usedGpu;
  private List<SortFinding> sorts = List.of();
  private List<StageWork> stages = List.of();

  QueryRuns(Identity identity) {
    this.identity = identity;
  }

  /** Also adds what the run would leave to its application's. */
  void add(Operators operators, Leftover ofApplication) {
    LoggedQuery query = operators.query;
    Takeover takeover = new Takeover(operators);
    hadSortie = identity.ranOnSortie() || SortFinding.hadSortie(query);
    List<StageWork> work = hadSortie ? List.of() : StageMeter.measure(operators, takeover);
    Forecast forecast = new Forecast(work, Costs.FITTED);
    if (!hadSortie) {
      leftover.add(query, work, forecast);
      ofApplication.add(query, work, forecast);
    }
    double time = query.taskSeconds();
    List<SortFinding> found = SortFinding.of(operators, takeover);
    runs++;
    unseen.addAll(BlindSpots.of(operators));
    usedGpu |= SortFinding.usedGpu(operators);
    estimate = estimate.plus(Estimate.of(time, forecast));
    spillBytes += found.stream().mapToLong(SortFinding::spillBytes).sum();
    gpuFaults += found.stream().mapToLong(SortFinding::gpuFaults).sum();
    if (query.hasSucceeded()) {
      taskSeconds.addValue(time);
      seconds.addValue(query.seconds());
    }
    if (time > longest) {
      longest = time;
      description = query.description();
      outline = Fingerprints.ofAnyTables(query.firstPlan());
      sorts = found;
      stages = work;
    }
  }

  Estimate estimate() {
    return estimate;
  }

  /** Whether it sorts, and Sortie took none of that though it was on. */
  boolean wasLeftToSpark() {
    return hadSortie && !identity.ranOnSortie() && !sorts.isEmpty();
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
    if (wasLeftToSpark()) {
      return TOOK_NOTHING;
    }
    if (estimate.loses()) {
      return LOSS;
    }
    if (!estimate.gainsNothing()) {
      return "";
    }
    if (!unseen.isEmpty()) {
      return "shows no gain in what can be seen";
    }
    return NO_GAIN + (sorts.isEmpty() ? "it does not sort" : "it hardly sorts");
  }

  QuerySummary summary(boolean withDetails) {
    return new QuerySummary(
        identity.fingerprint(),
        outline,
        description,
        remark(),
        List.copyOf(unseen),
        leftover.limit(),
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
