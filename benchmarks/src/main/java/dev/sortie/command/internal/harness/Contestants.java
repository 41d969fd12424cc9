package dev.sortie.command.internal.harness;

import dev.sortie.command.internal.harness.Contestant.Lap;
import dev.sortie.command.internal.spark.Library;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.workload.Job;
import dev.sortie.command.internal.workload.Jobs;
import dev.sortie.command.internal.workload.PortableJob;
import dev.sortie.command.internal.workload.Workload;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Gives each side its place to run: this session, another JVM, or DuckDB. */
public final class Contestants implements AutoCloseable {
  private static final String PLUGINS = "spark.plugins";

  private final SparkSession spark;
  private final SparkConf given;
  private final Jobs jobs;
  private final boolean freshJvms;
  private @Nullable SideJvm comet;
  private @Nullable DuckDb duckDb;

  /**
   * Starts nothing until a side needs it.
   *
   * @param given the settings that the session was started with
   * @param freshJvms whether each run is the first query of a new JVM
   */
  public Contestants(SparkSession spark, SparkConf given, Jobs jobs, boolean freshJvms) {
    this.spark = spark;
    this.given = given;
    this.jobs = jobs;
    this.freshJvms = freshJvms;
  }

  /** Comet's shuffle manager and off-heap memory would change the other sides of a session. */
  public static boolean needsOwnJvm(Side side, SparkConf given) {
    return side == Side.COMET && !given.get(PLUGINS, "").contains(Library.COMET.entryClass);
  }

  public Contestant of(Side side, Workload workload, String name, Job job) {
    if (side == Side.DUCKDB) {
      if (duckDb == null) {
        duckDb = new DuckDb();
      }
      return duckDb.contestant(workload, (PortableJob) job, jobs.scratch());
    }
    if (freshJvms) {
      return fresh(side, workload, name);
    }
    if (needsOwnJvm(side, given)) {
      if (comet == null) {
        comet = start(side);
      }
      return comet.contestant(workload, name);
    }
    return new InSession(spark, name, job, side);
  }

  @Override
  public void close() throws SQLException {
    if (comet != null) {
      comet.close();
    }
    if (duckDb != null) {
      duckDb.close();
    }
  }

  private Contestant fresh(Side side, Workload workload, String name) {
    return new Contestant() {
      @Override
      public void verify() {
        try (SideJvm jvm = start(side)) {
          jvm.contestant(workload, name).verify();
        }
      }

      @Override
      public Lap run() {
        try (SideJvm jvm = start(side)) {
          return jvm.contestant(workload, name).run();
        }
      }
    };
  }

  private SideJvm start(Side side) {
    Map<String, String> settings = new HashMap<>();
    for (Tuple2<String, String> setting : given.getAll()) {
      settings.put(setting._1(), setting._2());
    }
    SideJvm.Setup setup = new SideJvm.Setup(settings, jobs.inputs, side);
    if (side.isSortie()) {
      settings.put(Side.BACKEND, side.backend());
    } else {
      settings.put(PLUGINS, side == Side.COMET ? Library.COMET.entryClass : "");
    }
    if (side != Side.COMET) {
      return new SideJvm(setup, List.of(), List.of());
    }
    // Comet sorts outside the heap. It gets the others' whole heap there, and half of it as heap.
    long heapMib = Runtime.getRuntime().maxMemory() >> 20;
    settings.putIfAbsent("spark.memory.offHeap.enabled", "true");
    settings.putIfAbsent("spark.memory.offHeap.size", heapMib + "m");
    settings.putIfAbsent(
        "spark.shuffle.manager",
        "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager");
    return new SideJvm(
        setup,
        ChildJvm.heapOptions(heapMib / 2),
        Library.COMET.isPresent() ? List.of() : List.of(Library.COMET.fetch()));
  }
}
