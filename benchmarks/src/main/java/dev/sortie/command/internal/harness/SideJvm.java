package dev.sortie.command.internal.harness;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.harness.Contestant.Lap;
import dev.sortie.command.internal.spark.SessionSettings;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.workload.Job;
import dev.sortie.command.internal.workload.Jobs;
import dev.sortie.command.internal.workload.Workload;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;

/** One side with a Spark of its own in another JVM, which runs a job whenever it is told to. */
final class SideJvm implements AutoCloseable {
  record Setup(Map<String, String> settings, Jobs.InputSpec inputs, Side side) {}

  record Request(Workload workload, String job, boolean verify) {}

  private final ChildJvm jvm;

  SideJvm(Setup setup, List<String> javaOptions, List<File> extraJars) {
    jvm =
        new ChildJvm(
            "the JVM of " + setup.side().title, SideJvm.class, javaOptions, jars(setup, extraJars));
    jvm.send(setup);
  }

  Contestant contestant(Workload workload, String job) {
    return new Contestant() {
      @Override
      public void verify() {
        jvm.ask(new Request(workload, job, true), Lap.class);
      }

      @Override
      public Lap run() {
        return jvm.ask(new Request(workload, job, false), Lap.class);
      }
    };
  }

  @Override
  public void close() {
    jvm.close();
  }

  /** spark-submit keeps the application's jars off the JVM's class path. */
  private static List<String> jars(Setup setup, List<File> extraJars) {
    List<String> entries = new ArrayList<>();
    for (String jar : setup.settings().getOrDefault("spark.jars", "").split(",", -1)) {
      if (jar.startsWith("file:")) {
        entries.add(URI.create(jar).getPath());
      }
    }
    extraJars.forEach(jar -> entries.add(jar.getPath()));
    return entries;
  }

  public static void main(String[] args) throws IOException {
    ChildJvm.Parent parent = new ChildJvm.Parent();
    Setup setup = Objects.requireNonNull(parent.next(Setup.class));
    try (SparkSession spark = SessionSettings.start(setup.settings());
        Jobs jobs = new Jobs(spark, setup.inputs())) {
      Map<String, Job> made = new HashMap<>();
      for (Request next = parent.next(Request.class);
          next != null;
          next = parent.next(Request.class)) {
        Request request = next;
        try {
          // A first run includes opening the input, which is where a fresh JVM loads Spark SQL.
          Lap opening =
              Lap.of(
                  () ->
                      made.computeIfAbsent(
                          request.job(),
                          name ->
                              Objects.requireNonNull(jobs.of(request.workload()).get(name)).get()));
          Contestant contestant =
              new InSession(
                  spark,
                  request.job(),
                  Objects.requireNonNull(made.get(request.job())),
                  setup.side());
          if (request.verify()) {
            contestant.verify();
          }
          parent.reply(request.verify() ? opening : opening.plus(contestant.run()));
        } catch (Exception e) {
          parent.fail(Failure.describe(e));
        }
      }
    }
  }
}
