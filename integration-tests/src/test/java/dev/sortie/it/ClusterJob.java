package dev.sortie.it;

import static org.apache.spark.sql.functions.col;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.ExecutorAllocationClient;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.condition.OS;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The application that {@link SubmitTest} submits. It fails if a sort differs from stock Spark's.
 */
public final class ClusterJob extends SparkListener {
  static final String DYING = "This executor now dies";

  private static final long ROWS = 300_000;
  private static final int PARTITIONS = 6;

  enum Scenario {
    PLAIN,
    LOST_EXECUTORS,
    SPECULATION,
    SHUFFLE_SERVICE,
    DECOMMISSIONING
  }

  private final List<String> mapTaskExecutors = new CopyOnWriteArrayList<>();
  private final AtomicInteger speculativeTasks = new AtomicInteger();
  private final SparkSession spark;
  private final Oracle oracle;
  private final Dataset<Row> input;
  private final Answer expected;

  private ClusterJob(SparkSession spark) {
    this.spark = spark;
    oracle = new Oracle(spark);
    input = spark.range(0, ROWS, 1, PARTITIONS).selectExpr("id", "hash(id) % 999 k", "hex(id) s");
    expected = oracle.stock(() -> Answer.fingerprint(Oracle.stableOrder(input, col("k"))));
  }

  public static void main(String[] args) throws Exception {
    Scenario scenario = Scenario.valueOf(args[0]);
    SparkConf conf =
        new SparkConf()
            .set("spark.sql.shuffle.partitions", Integer.toString(PARTITIONS))
            .set("spark.sql.adaptive.coalescePartitions.enabled", "false")
            // Blocks cross the network, as they do between hosts, and a dead source is not awaited.
            .set("spark.shuffle.readHostLocalDisk", "false")
            .set("spark.shuffle.io.maxRetries", "0");
    switch (scenario) {
      case SPECULATION ->
          conf.setMaster(startTwoHosts())
              .set("spark.speculation", "true")
              .set("spark.speculation.quantile", "0.5")
              .set("spark.speculation.efficiency.enabled", "false");
      case SHUFFLE_SERVICE ->
          conf.set("spark.shuffle.service.enabled", "true")
              .set("spark.shuffle.service.port", Integer.toString(startShuffleService().getPort()))
              .set("spark.dynamicAllocation.enabled", "true")
              .set("spark.dynamicAllocation.initialExecutors", "2")
              .set("spark.dynamicAllocation.executorIdleTimeout", "10s")
              .set("spark.dynamicAllocation.shuffleTracking.enabled", "false");
      case DECOMMISSIONING ->
          conf.set("spark.decommission.enabled", "true")
              .set("spark.storage.decommission.enabled", "true")
              .set("spark.storage.decommission.replicationReattemptInterval", "1s");
      default -> {}
    }
    try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate()) {
      ClusterJob job = new ClusterJob(spark);
      spark.sparkContext().addSparkListener(job);
      switch (scenario) {
        case PLAIN -> job.check(job.input.orderBy("k"));
        case LOST_EXECUTORS -> job.loseExecutors();
        case SPECULATION -> job.speculate();
        case SHUFFLE_SERVICE, DECOMMISSIONING -> job.retireExecutors(scenario);
      }
      if (!spark.sparkContext().isLocal() && OS.LINUX.isCurrentOs()) {
        assertFalse(
            Files.readString(Path.of("/proc/self/maps")).matches("(?s).*lib(JCuda|cuda).*"),
            "the driver loaded CUDA");
      }
    }
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart start) {
    speculativeTasks.addAndGet(start.taskInfo().speculative() ? 1 : 0);
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    if (end.taskType().equals("ShuffleMapTask")) {
      mapTaskExecutors.add(end.taskInfo().executorId());
    }
  }

  private void check(Dataset<Row> sorted) {
    oracle.assertAgree(expected, Answer.fingerprint(sorted), Oracle.SORT, Oracle.EXCHANGE);
  }

  private void loseExecutors() {
    Mishap death =
        () -> {
          System.err.println(DYING);
          Runtime.getRuntime().halt(1);
        };
    check(withMishapInEachStage(death));
  }

  private void speculate() throws TimeoutException {
    Mishap stall =
        () -> {
          while (!TaskContext.get().isInterrupted()) {
            Thread.sleep(10);
          }
        };
    check(withMishapInEachStage(stall));
    spark.sparkContext().listenerBus().waitUntilEmpty();
    assertTrue(speculativeTasks.get() >= 2);
  }

  /**
   * The map output outlives the executors that wrote it, so no map task runs again. A reduce task
   * may, since executors remember where a block was before it migrated.
   */
  private void retireExecutors(Scenario scenario) throws InterruptedException, TimeoutException {
    Dataset<Row> sorted = input.orderBy("k");
    List<String> writers = executorsOfMapTasksIn(sorted);
    assertEquals(PARTITIONS, writers.size());
    ExecutorAllocationClient cluster =
        (ExecutorAllocationClient) spark.sparkContext().schedulerBackend();
    List<String> retiring = CollectionConverters.asJava(cluster.getExecutorIds());
    if (scenario == Scenario.DECOMMISSIONING) {
      assertEquals(2, retiring.size());
      retiring = writers.subList(0, 1);
      cluster.decommissionExecutor(
          retiring.get(0), new ExecutorDecommissionInfo("retired", Option.empty()), false, false);
    }
    while (cluster.getExecutorIds().exists(retiring::contains)) {
      Thread.sleep(100);
    }
    assertEquals(List.of(), executorsOfMapTasksIn(sorted));
  }

  private List<String> executorsOfMapTasksIn(Dataset<Row> sorted) throws TimeoutException {
    spark.sparkContext().listenerBus().waitUntilEmpty();
    mapTaskExecutors.clear();
    check(sorted);
    spark.sparkContext().listenerBus().waitUntilEmpty();
    return List.copyOf(mapTaskExecutors);
  }

  private interface Mishap extends Serializable {
    void happen() throws InterruptedException;
  }

  /** The sort, with one mishap in the last map task and one while a reduce task gives its rows. */
  private Dataset<Row> withMishapInEachStage(Mishap mishap) {
    return input
        .withColumn("id", idWithMishap(mishap, ROWS - 9, "ShuffleMapTask"))
        .orderBy("k")
        .withColumn("id", idWithMishap(mishap, 77, "ResultTask"));
  }

  private static Column idWithMishap(Mishap mishap, long fatal, String taskClass) {
    File happened = new File(taskClass + ".mishap").getAbsoluteFile();
    return Tripwire.idThatCalls(
        fatal,
        task -> {
          if (runsIn(taskClass) && happened.createNewFile()) {
            mishap.happen();
          }
        });
  }

  /** Tells a map task from the task that samples the same rows before it. */
  private static boolean runsIn(String taskClass) {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(taskClass)));
  }

  /** Spark speculates only on another host, so the workers go by two names of the loopback. */
  private static String startTwoHosts() {
    SparkConf conf = new SparkConf().set("spark.master.rest.enabled", "false");
    String[] master = {
      Master.startRpcEnvAndEndpoint("127.0.0.1", 0, 0, conf)._1().address().toSparkURL()
    };
    for (String host : List.of("127.0.0.1", "localhost")) {
      Worker.startRpcEnvAndEndpoint(
          host, 0, 0, 1, 1024, master, "work", Option.empty(), conf, Option.empty());
    }
    return master[0];
  }

  private static TransportServer startShuffleService() throws IOException {
    TransportConf conf = new TransportConf("shuffle", MapConfigProvider.EMPTY);
    return new TransportContext(conf, new ExternalBlockHandler(conf, null))
        .createServer("127.0.0.1", 0, List.of());
  }
}
