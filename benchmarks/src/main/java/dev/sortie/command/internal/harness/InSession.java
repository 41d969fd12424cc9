package dev.sortie.command.internal.harness;

import dev.sortie.command.internal.spark.SessionSettings;
import dev.sortie.command.internal.spark.ShuffleFiles;
import dev.sortie.command.internal.verify.PlanRecorder;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.verify.WrittenFiles;
import dev.sortie.command.internal.workload.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/** A side that takes its turns in this JVM's Spark session. */
record InSession(SparkSession spark, String name, Job job, Side side) implements Contestant {
  @Override
  public void verify() {
    job.reset();
    side.select(spark);
    SessionSettings.with(
        spark,
        job.settings(),
        () -> {
          job.verify(side);
          return job;
        });
  }

  @Override
  public Lap run() {
    job.reset();
    job.prepare(side);
    side.select(spark);
    // No side pays for another's files or garbage.
    ShuffleFiles.dropAll(spark);
    System.gc();
    // For Spark's UI and event log.
    String label = name + " on " + side.label();
    spark.sparkContext().setJobDescription(label);
    spark.conf().set(Race.LABEL_SETTING, label);
    List<Lap> timed = new ArrayList<>();
    Runnable query = side == Side.FLOOR ? job::runFloor : job::run;
    List<SparkPlan> plans =
        SessionSettings.with(
            spark,
            job.settings(),
            () -> PlanRecorder.record(spark, () -> timed.add(Lap.of(query))));
    spark.sparkContext().setJobDescription(null);
    spark.conf().unset(Race.LABEL_SETTING);
    side.checkRan(plans, job.alwaysSorts());
    Optional<WrittenFiles> files = job.parquetOutput().map(WrittenFiles::in);
    files.ifPresent(written -> side.checkWrote(spark, plans, written));
    Lap lap = timed.get(0);
    return new Lap(
        lap.seconds(),
        spark.sparkContext().isLocal() ? lap.cpuSeconds() : 0,
        OperatorMetrics.ofSortsAndExchanges(plans),
        files.orElse(null));
  }
}
