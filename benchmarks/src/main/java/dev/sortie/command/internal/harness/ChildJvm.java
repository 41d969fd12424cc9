package dev.sortie.command.internal.harness;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.harness.Contestant.Lap;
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
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One side with a Spark of its own in another JVM, which runs a job whenever it is told to. */
final class ChildJvm implements AutoCloseable {
  record Setup(Map<String, String> settings, Jobs.InputSpec inputs, Side side) {}

  record Request(Workload workload, String job, boolean verify) {}

  record Reply(@Nullable Lap lap, @Nullable String failure) {}

  private final JvmChannel channel;

  ChildJvm(Setup setup, List<String> javaOptions, List<File> extraJars) {
    channel =
        new JvmChannel(
            "the JVM of " + setup.side().title,
            ChildJvm.class,
            javaOptions,
            classPath(setup, extraJars));
    channel.send(setup);
  }

  Contestant contestant(Workload workload, String job) {
    return new Contestant() {
      @Override
      public void verify() {
        ask(new Request(workload, job, true));
      }

      @Override
      public Lap run() {
        return Objects.requireNonNull(ask(new Request(workload, job, false)).lap());
      }
    };
  }

  @Override
  public void close() {
    channel.close();
  }

  private Reply ask(Request request) {
    channel.send(request);
    Reply reply = channel.receive(Reply.class);
    if (reply.failure() != null) {
      throw new Failure(reply.failure());
    }
    return reply;
  }

  /** spark-submit keeps the application's jars off the JVM's class path. */
  private static String classPath(Setup setup, List<File> extraJars) {
    List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path")));
    for (String jar : setup.settings().getOrDefault("spark.jars", "").split(",", -1)) {
      if (jar.startsWith("file:")) {
        entries.add(URI.create(jar).getPath());
      }
    }
    extraJars.forEach(jar -> entries.add(jar.getPath()));
    return String.join(File.pathSeparator, entries);
  }

  public static void main(String[] args) throws IOException {
    JvmChannel.Parent parent = new JvmChannel.Parent();
    Setup setup = Objects.requireNonNull(parent.next(Setup.class));
    SparkConf conf = new SparkConf();
    setup.settings().forEach(conf::set);
    try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
        Jobs jobs = new Jobs(spark, setup.inputs())) {
      Map<String, Job> made = new HashMap<>();
      for (Request next = parent.next(Request.class);
          next != null;
          next = parent.next(Request.class)) {
        Request request = next;
        Reply reply;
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
          reply = new Reply(request.verify() ? null : opening.plus(contestant.run()), null);
        } catch (Exception e) {
          reply = new Reply(null, Failure.describe(e));
        }
        parent.reply(reply);
      }
    }
  }
}
