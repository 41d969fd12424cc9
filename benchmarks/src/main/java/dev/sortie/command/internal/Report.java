package dev.sortie.command.internal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The benchmark's results, as a table and as JSON. */
final class Report {
  private static final String ROW = "%-16s %-6s %9s %15s %9s %9s%n";
  private static final String HEADER =
      String.format(ROW, "workload", "side", "median s", "range s", "speed-up", "x floor");

  record Method(long longsRows, double lineitemScale, int warmups, int repeats, boolean verified) {}

  /** A ratio is null when the side that it compares with did not run. */
  record Result(
      String workload,
      String side,
      double medianSeconds,
      List<Double> seconds,
      @Nullable Double speedUpOverStock,
      @Nullable Double timesFloor,
      List<OperatorMetrics> operators) {}

  record Document(Environment environment, Method method, List<Result> results) {}

  private final Environment environment;
  private final Method method;
  private final List<Result> results = new ArrayList<>();

  Report(Environment environment, Method method) {
    this.environment = environment;
    this.method = method;
  }

  void add(String workload, Map<Side, Timing> timings) {
    Timing stock = timings.get(Side.STOCK);
    Timing floor = timings.get(Side.FLOOR);
    timings.forEach(
        (side, timing) ->
            results.add(
                new Result(
                    workload,
                    side.label(),
                    timing.median(),
                    timing.seconds(),
                    stock == null ? null : stock.median() / timing.median(),
                    floor == null ? null : timing.median() / floor.median(),
                    timing.operators())));
  }

  String heading() {
    return String.format(
        Locale.ROOT,
        "%s, %d cores, %.1f GiB heap; Java %s; Spark %s on %s%nSortie back end: %s%nlongs: %,d rows; lineitem: scale factor %s; median of %d; output %s%n",
        environment.processor(),
        environment.cores(),
        environment.heapBytes() / (double) (1 << 30),
        environment.javaVersion(),
        environment.sparkVersion(),
        environment.master(),
        environment.backend(),
        method.longsRows(),
        method.lineitemScale(),
        method.repeats(),
        method.verified() ? "verified" : "NOT verified");
  }

  String table() {
    return HEADER + results.stream().map(Report::row).collect(joining());
  }

  String table(String workload, boolean withMetrics) {
    StringBuilder table = new StringBuilder(HEADER);
    for (Result result : results) {
      if (result.workload().equals(workload)) {
        table.append(row(result));
        if (withMetrics) {
          result
              .operators()
              .forEach(
                  each ->
                      table.append(String.format("    %s %s%n", each.operator(), each.metrics())));
        }
      }
    }
    return table.toString();
  }

  String json() throws IOException {
    return new ObjectMapper()
            .writerWithDefaultPrettyPrinter()
            .writeValueAsString(new Document(environment, method, results))
        + "\n";
  }

  private static String row(Result result) {
    String range =
        number(Collections.min(result.seconds())) + "-" + number(Collections.max(result.seconds()));
    return String.format(
        ROW,
        result.workload(),
        result.side(),
        number(result.medianSeconds()),
        range,
        number(result.speedUpOverStock()),
        number(result.timesFloor()));
  }

  private static String number(@Nullable Double value) {
    return value == null ? "-" : String.format(Locale.ROOT, "%.2f", value);
  }
}
