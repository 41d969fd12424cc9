package dev.sortie.command.internal.fit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.assess.internal.cost.Costs;
import dev.sortie.assess.internal.cost.StageCost;
import dev.sortie.command.internal.fit.MeasuredJob.SortieTime;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the measured jobs that the shipped costs come from, and on others. */
class CalibrationTest {
  @TempDir Path folder;

  private static Calibration measured(String name) throws IOException, URISyntaxException {
    Path table = Path.of(CalibrationTest.class.getResource(name).toURI());
    return new Calibration(List.of(table.toString()));
  }

  @Test
  void theShippedCostsAreWhatTheFitGives() throws IOException, URISyntaxException {
    Path file = folder.resolve("costs.properties");
    Calibration calibration = measured("pipelines.jsonl");
    Pattern fittedJobs = Pattern.compile("seed");
    Files.writeString(file, calibration.fit(fittedJobs));
    assertEquals(List.of(), calibration.verdicts(fittedJobs));
    Costs fitted = Costs.read(file.toUri().toURL());
    for (StageCost kind : StageCost.values()) {
      assertEquals(1, fitted.of(kind).nanos() / Costs.FITTED.of(kind).nanos(), 0.05, kind.name());
      assertEquals(Costs.FITTED.of(kind).cpuShare(), fitted.of(kind).cpuShare(), 0.02, kind.name());
      assertEquals(Costs.FITTED.of(kind).gpuShare(), fitted.of(kind).gpuShare(), 0.02, kind.name());
    }
    assertEquals(Costs.FITTED.cpuSpread(), fitted.cpuSpread(), 0.02);
    assertEquals(Costs.FITTED.gpuSpread(), fitted.gpuSpread(), 0.02);
  }

  @Test
  void fourInFiveUnseenJobsAreEstimatedClosely() throws IOException, URISyntaxException {
    List<Verdict> verdicts = measured("unseen.jsonl").verdicts(Pattern.compile("seed8"));
    assertEquals(20, verdicts.size());
    assertTrue(verdicts.stream().filter(Verdict::isClose).count() >= 16);
  }

  @Test
  void aLogGivesEachSidesMedianRunOfAJobsQueries() throws IOException {
    List<String> events = new ArrayList<>();
    for (int millis : new int[] {9000, 4000, 5000}) {
      addQuery(events, "job on stock", "Range", millis);
      addQuery(events, "job on stock", "LocalTableScan", 1000);
      addQuery(events, "job on cpu", "Range", millis / 2);
      addQuery(events, "job on floor", "Range", 1);
      addQuery(events, "warm-up on stock", "Range", 1);
      addQuery(events, "warm-up on cpu", "Range", 1);
      addQuery(events, "alone on gpu", "Range", 1);
    }
    events.add("{\"Event\":\"SparkListenerApplicationEnd\"}");
    Path log = Files.write(folder.resolve("log"), events);
    List<MeasuredJob> jobs = new Calibration(List.of(log.toString())).jobs;
    assertEquals(List.of("job"), jobs.stream().map(MeasuredJob::name).toList());
    assertEquals(6, jobs.get(0).stockSeconds());
    assertEquals(List.of(new SortieTime("cpu", false, 2.5, 2.5)), jobs.get(0).sides());
  }

  private static void addQuery(List<String> events, String label, String node, int millis) {
    events.add(
        """
        {'Event':'SparkListenerSQLExecutionStart','executionId':%1$d,'description':'Rewriting',\
        'modifiedConfigs':{'spark.bench.run':'%2$s'},'sparkPlanInfo':{'simpleString':'%3$s'}}
        {'Event':'SparkListenerJobStart','Stage IDs':[%1$d],'Properties':{'spark.sql.execution.id':%1$d}}
        {'Event':'SparkListenerTaskEnd','Stage ID':%1$d,'Task Metrics':{'Executor Run Time':%4$d}}
        {'Event':'SparkListenerSQLExecutionEnd','executionId':%1$d}"""
            .formatted(events.size(), label, node, millis)
            .replace('\'', '"'));
  }
}
