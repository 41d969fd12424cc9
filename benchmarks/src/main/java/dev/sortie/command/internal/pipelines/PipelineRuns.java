package dev.sortie.command.internal.pipelines;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.harness.Race;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.workload.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Runs the drawn jobs on each side in turn, for their event log. */
public final class PipelineRuns {
  /** The name of runs that do not count. */
  public static final String WARM_UP = "warm-up";

  /** Each job has generated code of its own, which takes so many runs to be compiled. */
  private static final int WARM_UPS = 2;

  private static final int SCORE_ROUNDS = 300;

  private final SparkSession spark;
  private final Folder output;
  private final List<Side> sides = new ArrayList<>(List.of(Side.STOCK, Side.CPU));

  /** Makes the tables, of about so many rows. */
  public PipelineRuns(SparkSession spark, String data, long rows) {
    this.spark = spark;
    Folder folder = Folder.of(spark, data);
    output = folder.child("output-" + spark.sparkContext().applicationId());
    if (Side.whyNoGpu(spark).isEmpty()) {
      sides.add(Side.GPU);
    }
    Side.STOCK.select(spark);
    spark.udf().register("score", (UDF1<Long, Double>) PipelineRuns::score, DataTypes.DoubleType);
    for (PipelineTable table : PipelineTable.values()) {
      table.register(spark, folder, rows);
    }
  }

  /** A user's function that takes a microsecond or two. */
  private static double score(long id) {
    double score = (double) (id % 1000);
    for (int round = 0; round < SCORE_ROUNDS; round++) {
      score = Math.sqrt(score + round);
    }
    return score;
  }

  /** Runs one of several equal parts of the seeds' jobs, counted from 1. */
  public void run(List<Integer> seeds, int part, int parts, int repeats) {
    int failures = 0;
    for (int seed : seeds) {
      for (Pipeline pipeline : Pipeline.draw(seed)) {
        if (Math.floorMod(pipeline.step().position() + seed, parts) == part - 1) {
          try {
            race(WARM_UP, pipeline).time(WARM_UPS, 0);
            race(pipeline.name(), pipeline).time(0, repeats);
          } catch (Exception e) {
            failures++;
            System.err.println(pipeline.name() + " failed: " + Failure.describe(e));
          }
        }
      }
    }
    output.delete();
    if (failures > 0) {
      throw new Failure(failures + " of the jobs failed");
    }
  }

  private Race race(String name, Pipeline pipeline) {
    Job job =
        new Job() {
          @Override
          public Map<String, String> settings() {
            return pipeline.settings();
          }

          @Override
          public void reset() {
            output.delete();
          }

          @Override
          public boolean alwaysSorts() {
            return false;
          }

          @Override
          public void run() {
            pipeline.run(spark, output.toString());
          }

          @Override
          public void runFloor() {
            throw new UnsupportedOperationException("a pipeline has no floor");
          }

          @Override
          public void verify(Side side) {
            throw new UnsupportedOperationException("a pipeline is only timed");
          }
        };
    return new Race(spark, name, job, sides);
  }
}
