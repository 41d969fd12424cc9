package dev.sortie.command.internal.sweep;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.cases.ExecutorSize;
import dev.sortie.command.internal.cases.SweepCase;
import dev.sortie.command.internal.harness.ChildJvm;
import dev.sortie.command.internal.spark.SessionSettings;
import dev.sortie.command.internal.verify.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** A JVM of one executor's size, in which both sides take turns. */
final class SweepJvm implements AutoCloseable {
  /**
   * Spark's history of queries would otherwise fill a small heap, and its queue drop the costs of
   * some.
   */
  private static final Map<String, String> BOOKKEEPING =
      Map.of(
          "spark.ui.enabled", "false",
          "spark.ui.retainedJobs", "10",
          "spark.ui.retainedStages", "10",
          "spark.ui.retainedTasks", "100",
          "spark.sql.ui.retainedExecutions", "2",
          "spark.scheduler.listenerbus.eventqueue.capacity", "1000000");

  record SweepSetup(
      Map<String, String> settings,
      Set<String> usersKeys,
      String inputFolder,
      Side side,
      boolean verbose) {}

  record SweepRequest(SweepCase sweepCase, Side side, boolean verified) {}

  final ExecutorSize size;
  private final Path folder;
  private final Duration timeout;
  private final Side against;
  private final ChildJvm jvm;

  /** Fails if Spark cannot start. All files go to a new folder in the given one. */
  SweepJvm(ExecutorSize size, SweepOptions options, Path data) throws IOException {
    this.size = size;
    timeout = options.timeout();
    against = options.against();
    folder = Files.createTempDirectory(Files.createDirectories(data), "sweep-").toAbsolutePath();

    jvm =
        new ChildJvm(
            "the JVM",
            SweepJvm.class,
            ChildJvm.heapOptions(
                size.heapMib(),
                "-XX:+AlwaysPreTouch",
                "-XX:+UseTransparentHugePages",
                CostMeter.LASTING_COMPILERS),
            List.of());
    Map<String, String> settings = new HashMap<>(BOOKKEEPING);
    settings.put("spark.app.name", "sortie bench sweep");
    settings.put("spark.plugins", Side.PLUGIN);
    settings.put("spark.driver.host", "127.0.0.1");
    settings.put("spark.driver.bindAddress", "127.0.0.1");
    settings.put("spark.log.level", options.verbose() ? "INFO" : "OFF");
    settings.put("spark.local.dir", folder.resolve("local").toString());
    settings.put("spark.sql.warehouse.dir", folder.resolve("warehouse").toString());
    settings.put("spark.hadoop.fs.file.impl", ForklessFiles.class.getName());
    settings.putAll(size.settings());
    settings.putAll(options.settings());
    try {
      jvm.ask(
          new SweepSetup(
              settings,
              options.settings().keySet(),
              folder.resolve("input").toString(),
              options.side(),
              options.verbose()),
          Boolean.class,
          timeout);
    } catch (Failure e) {
      close();
      throw e;
    }
  }

  /** After a failure the JVM may be dead or leaking, and is of no more use. */
  CaseRunner.Run run(SweepCase sweepCase, Side side, boolean verified) {
    return jvm.ask(
        new SweepRequest(sweepCase, side == Side.STOCK ? against : side, verified),
        CaseRunner.Run.class,
        timeout);
  }

  @Override
  public void close() {
    jvm.kill();
    FileUtils.deleteQuietly(folder.toFile());
  }

  public static void main(String[] args) throws IOException {
    ChildJvm.Parent parent = new ChildJvm.Parent();
    SweepSetup setup = Objects.requireNonNull(parent.next(SweepSetup.class));
    try {
      serve(parent, setup);
    } catch (Exception | OutOfMemoryError e) {
      if (setup.verbose()) {
        e.printStackTrace(System.err);
      }
      parent.fail(e instanceof OutOfMemoryError ? e.toString() : Failure.describe(e));
    }
    // Spark's threads would keep the JVM alive.
    System.exit(0);
  }

  private static void serve(ChildJvm.Parent parent, SweepSetup setup) throws IOException {
    SparkSession spark = SessionSettings.start(setup.settings());
    if (setup.side() == Side.GPU) {
      Side.whyNoGpu(spark)
          .ifPresent(
              noGpu -> {
                throw noGpu;
              });
    }
    CaseRunner runner = new CaseRunner(spark, setup.inputFolder(), setup.usersKeys());
    parent.reply(true);
    for (SweepRequest next = parent.next(SweepRequest.class);
        next != null;
        next = parent.next(SweepRequest.class)) {
      parent.reply(runner.run(next.sweepCase(), next.side(), next.verified()));
    }
  }
}
