package dev.sortie.command.internal.harness;

import dev.sortie.command.internal.harness.Contestant.Lap;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.workload.Job;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** Times one job on several sides in turn, so that drift in the machine falls on all alike. */
public record Race(String name, List<Side> sides, Function<Side, Contestant> contestant) {
  /**
   * Names a run's job and side in the event log, where Iceberg and Delta replace its description.
   */
  public static final String LABEL_SETTING = "spark.bench.run";

  public Race(SparkSession spark, String name, Job job, List<Side> sides) {
    this(name, sides, side -> new InSession(spark, name, job, side));
  }

  public void verify() {
    for (Side side : sides) {
      if (side != Side.FLOOR) {
        System.err.println(name + ": checking " + side.title);
        contestant.apply(side).verify();
      }
    }
  }

  public Map<Side, Timing> time(int warmups, int repeats) {
    Map<Side, Timing> timings = new EnumMap<>(Side.class);
    List<Side> order = new ArrayList<>(sides);
    for (int round = 1 - warmups; round <= repeats; round++) {
      StringJoiner progress = new StringJoiner(", ");
      for (Side side : order) {
        Lap lap = contestant.apply(side).run();
        progress.add(String.format(Locale.ROOT, "%s %.2f s", side.label(), lap.seconds()));
        if (round > 0) {
          timings.computeIfAbsent(side, unused -> new Timing(new ArrayList<>())).laps().add(lap);
        }
      }
      String stage = round > 0 ? "run " + round + " of " + repeats : "warm-up";
      System.err.println(name + ": " + stage + ": " + progress);
      // Going later is an advantage, since the sides share code that is still being compiled.
      Collections.reverse(order);
    }
    return timings;
  }
}
