package dev.sortie.command.internal;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/** Times one job on several sides in turn, so that drift in the machine falls on all alike. */
record Race(SparkSession spark, String name, Job job, List<Side> sides) {

  void verify() {
    for (Side side : sides) {
      if (side != Side.FLOOR) {
        System.err.println(name + ": checking " + side.title);
        side.select(spark);
        job.verify(side);
      }
    }
  }

  Map<Side, Timing> time(int warmups, int repeats) {
    Map<Side, List<Double>> seconds = new EnumMap<>(Side.class);
    Map<Side, Timing> timings = new EnumMap<>(Side.class);
    for (int round = 1 - warmups; round <= repeats; round++) {
      StringJoiner progress = new StringJoiner(", ");
      for (Side side : sides) {
        double[] elapsed = new double[1];
        side.select(spark);
        // No side pays for another's garbage. A collection also makes Spark drop old shuffle files.
        System.gc();
        List<SparkPlan> plans = PlanRecorder.record(spark, () -> elapsed[0] = seconds(side));
        SparkPlan plan = plans.get(plans.size() - 1);
        side.checkRan(plan);
        progress.add(String.format(Locale.ROOT, "%s %.2f s", side.label(), elapsed[0]));
        if (round > 0) {
          List<Double> times = seconds.computeIfAbsent(side, unused -> new ArrayList<>());
          times.add(elapsed[0]);
          timings.put(
              side, new Timing(List.copyOf(times), OperatorMetrics.ofSortsAndExchanges(plan)));
        }
      }
      System.err.println(
          name
              + ": "
              + (round > 0 ? "run " + round + " of " + repeats : "warm-up")
              + ": "
              + progress);
    }
    return timings;
  }

  private double seconds(Side side) {
    long start = System.nanoTime();
    if (side == Side.FLOOR) {
      job.runFloor();
    } else {
      job.run();
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
