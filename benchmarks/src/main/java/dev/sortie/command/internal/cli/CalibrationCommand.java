package dev.sortie.command.internal.cli;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.fit.Calibration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "assess",
    sortOptions = false,
    description =
        "Judges the estimates of 'sortie assess' by the event logs of 'bench' or 'bench pipelines', and can fit its costs to them.")
final class CalibrationCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "LOG",
      description = "Event logs, or a table that --table wrote.")
  List<String> logs = List.of();

  @Option(
      names = "--judge",
      paramLabel = "REGEX",
      description =
          "How the names of the jobs to judge begin. Default: all but those that --fit names.")
  Pattern judged = Pattern.compile("");

  @Option(
      names = "--fit",
      paramLabel = "REGEX",
      description = "Fit the costs to the jobs whose names begin so, and judge those costs.")
  @Nullable Pattern fitted;

  @Option(names = "--costs", paramLabel = "FILE", description = "Write the fitted costs.")
  @Nullable Path costs;

  @Option(
      names = "--table",
      paramLabel = "FILE.jsonl",
      description = "Write each job's measured work and times.")
  @Nullable Path table;

  @Override
  public Integer call() throws IOException {
    BenchCommand.checkWritable("--costs", costs);
    BenchCommand.checkWritable("--table", table);
    if (costs != null && fitted == null) {
      throw new Failure("--costs needs --fit");
    }
    if (table != null && !table.toString().endsWith(Calibration.TABLE_EXTENSION)) {
      throw new Failure("the name for --table must end in " + Calibration.TABLE_EXTENSION);
    }
    Calibration calibration = new Calibration(logs);
    if (table != null) {
      calibration.writeTable(table);
    }
    if (fitted != null) {
      String text = calibration.fit(fitted);
      if (costs != null) {
        Files.writeString(costs, text);
      }
    }
    System.out.println(calibration.judge(judged));
    return 0;
  }
}
