package dev.sortie.command.internal.fit;

import dev.sortie.assess.internal.cost.StageWork;
import dev.sortie.assess.internal.log.EventLog;
import dev.sortie.assess.internal.log.LogReader;
import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.Replay;
import dev.sortie.assess.internal.model.Fingerprints;
import dev.sortie.assess.internal.model.SortFinding;
import dev.sortie.assess.internal.plan.Operators;
import dev.sortie.assess.internal.plan.StageMeter;
import dev.sortie.assess.internal.plan.Takeover;
import dev.sortie.command.internal.fit.MeasuredJob.SortieTime;
import dev.sortie.command.internal.harness.Race;
import dev.sortie.command.internal.pipelines.PipelineRuns;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds in one of the benchmark's logs the jobs that ran on stock Spark and with Sortie. */
final class BenchLog {
  private static final Pattern LABEL = Pattern.compile("(.+) on (stock|cpu|gpu|auto)");
  private static final String STOCK = "stock";

  private record QueryRun(
      double seconds, double lastStageSeconds, boolean usedGpu, List<StageWork> work) {}

  /** By job, by side, and then by plan, since a job may run several queries. */
  private final Map<String, Map<String, Map<String, List<QueryRun>>>> runs = new LinkedHashMap<>();

  private BenchLog() {}

  static List<MeasuredJob> read(EventLog log) {
    BenchLog found = new BenchLog();
    LogReader.read(log, new Replay(found::add), System.err::println);
    List<MeasuredJob> jobs = new ArrayList<>();
    found.runs.forEach(
        (name, sides) -> {
          Map<String, List<QueryRun>> stock = sides.remove(STOCK);
          if (stock != null && !sides.isEmpty()) {
            jobs.add(
                new MeasuredJob(
                    name,
                    typicalRun(stock.values()).stream().map(QueryRun::work).toList(),
                    sides.entrySet().stream()
                        .map(side -> time(side.getKey(), typicalRun(side.getValue().values())))
                        .toList()));
          }
        });
    return jobs;
  }

  private void add(LoggedQuery query) {
    Matcher label = LABEL.matcher(query.setting(Race.LABEL_SETTING, query.description()));
    if (!label.matches()
        || label.group(1).equals(PipelineRuns.WARM_UP)
        || !query.hasSucceeded()
        || query.taskSeconds() == 0) {
      return;
    }
    Operators operators = new Operators(query);
    List<LoggedStage> stages = query.stages();
    runs.computeIfAbsent(label.group(1), name -> new TreeMap<>())
        .computeIfAbsent(label.group(2), side -> new LinkedHashMap<>())
        .computeIfAbsent(Fingerprints.of(query.firstPlan()), plan -> new ArrayList<>())
        .add(
            new QueryRun(
                query.taskSeconds(),
                stages.get(stages.size() - 1).taskSeconds(),
                SortFinding.usedGpu(operators),
                label.group(2).equals(STOCK)
                    ? StageMeter.measure(operators, new Takeover(operators))
                    : List.of()));
  }

  /** Each query's median run, as often as one run of the job has that query. */
  private static List<QueryRun> typicalRun(Collection<List<QueryRun>> queries) {
    int repeats =
        Collections.max(queries, Comparator.comparingDouble(each -> median(each).seconds())).size();
    return queries.stream()
        .flatMap(
            each ->
                Collections.nCopies(Math.round((float) each.size() / repeats), median(each))
                    .stream())
        .toList();
  }

  /** Of two in the middle the faster, since noise and compiling only add time. */
  private static QueryRun median(List<QueryRun> runs) {
    return runs.stream()
        .sorted(Comparator.comparingDouble(QueryRun::seconds))
        .toList()
        .get((runs.size() - 1) / 2);
  }

  private static SortieTime time(String side, List<QueryRun> run) {
    return new SortieTime(
        side,
        side.equals("gpu") || run.stream().anyMatch(QueryRun::usedGpu),
        run.stream().mapToDouble(QueryRun::seconds).sum(),
        run.get(run.size() - 1).lastStageSeconds());
  }
}
