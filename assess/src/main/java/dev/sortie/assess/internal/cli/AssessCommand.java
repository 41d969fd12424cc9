package dev.sortie.assess.internal.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sortie.assess.internal.log.LogFinder;
import dev.sortie.assess.internal.model.Application;
import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.model.Assessor;
import dev.sortie.assess.internal.report.HtmlReport;
import dev.sortie.assess.internal.report.TextReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Its exit status is 0, 2 for bad arguments, or 1 if no log could be read. */
@Command(
    name = "sortie assess",
    sortOptions = false,
    description = "Reads Spark's event logs, and says what Sortie would save, or has saved.")
public final class AssessCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "LOG",
      description = "An event log, a folder or zip of them, or a pattern, at any Hadoop path.")
  List<String> logs = List.of();

  @Option(
      names = "--after",
      arity = "1..*",
      paramLabel = "LOG",
      description = "Later logs of the same jobs. Shows the measured change for each query.")
  List<String> laterLogs = List.of();

  @Option(
      names = "--top",
      paramLabel = "N",
      description =
          "How many applications' queries to show, and how many of each. Default: ${DEFAULT-VALUE}.")
  int top = 10;

  @Option(names = "--json", paramLabel = "FILE", description = "Write the findings as JSON.")
  @Nullable Path json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write them as one page, with a chart.")
  @Nullable Path html;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final List<String> warnings = new ArrayList<>();

  public static int execute(String... args) {
    return new CommandLine(new AssessCommand())
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(
            (error, given) -> fail(error.getMessage() + " (see 'sortie assess --help')", 2))
        .setExecutionExceptionHandler((error, command, parsed) -> fail(error.toString(), 1))
        .execute(args);
  }

  private static int fail(String message, int status) {
    System.err.println("sortie: " + message);
    return status;
  }

  @Override
  public Integer call() throws IOException {
    if (top < 1 || top > Assessor.MOST_QUERIES) {
      return fail("--top must be from 1 to " + Assessor.MOST_QUERIES, 2);
    }
    for (Path file : new Path[] {json, html}) {
      if (file != null
          && (Files.isDirectory(file) || !Files.isDirectory(file.resolveSibling(".")))) {
        return fail(file + " must name a file in a folder that exists", 2);
      }
    }
    Configurator.setRootLevel(Level.OFF);
    List<Application> before = read(logs);
    List<Application> after = read(laterLogs);
    if (before.isEmpty() || (after.isEmpty() && !laterLogs.isEmpty())) {
      return 1;
    }
    Assessment assessment = Assessment.of(before, after, warnings);
    System.out.print(TextReport.of(assessment, top));
    if (json != null) {
      new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), assessment);
    }
    if (html != null) {
      Files.writeString(html, HtmlReport.of(assessment, top));
    }
    return 0;
  }

  private List<Application> read(List<String> locations) {
    int queries = laterLogs.isEmpty() ? top : Assessor.MOST_QUERIES;
    List<Application> applications = new ArrayList<>();
    LogFinder finder =
        new LogFinder(
            log -> Assessor.of(log, queries, top, this::warn).ifPresent(applications::add),
            this::warn);
    locations.forEach(finder::search);
    return applications;
  }

  private void warn(String message) {
    warnings.add(message);
    System.err.println("sortie: " + message);
  }
}
