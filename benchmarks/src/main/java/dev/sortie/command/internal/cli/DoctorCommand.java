package dev.sortie.command.internal.cli;

import dev.sortie.Sortie;
import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.report.Environment;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.kernels.internal.diagnosis.GpuRequiredException;
import dev.sortie.kernels.internal.diagnosis.NvidiaSmi;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import org.apache.spark.package$;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import scala.util.Properties;

@Command(
    name = "doctor",
    description = "Checks Java, Spark and the GPU, sorts on each back end, and says what to fix.")
final class DoctorCommand implements Callable<Integer> {
  private static final String BUILT = "/dev/sortie/kernels/internal/cuda/";
  private static final int ROWS = 100_000;

  /** Shares no factor with the number of rows, so its multiples are a permutation. */
  private static final int STRIDE = 48_271;

  @Mixin SparkOptions sparkOptions = new SparkOptions();

  @Override
  public Integer call() throws IOException {
    print("Java", Runtime.version() + " in " + System.getProperty("java.home"));
    print("Platform", System.getProperty("os.name") + " on " + System.getProperty("os.arch"));
    print(
        "Spark", package$.MODULE$.SPARK_VERSION() + ", Scala " + Properties.versionNumberString());
    print(
        "Driver",
        NvidiaSmi.query("driver_version").stream()
            .findFirst()
            .orElse("none that nvidia-smi finds"));
    List<String> gpus = NvidiaSmi.query("index,name,memory.total,compute_cap");
    print("GPUs", gpus.isEmpty() ? "none that nvidia-smi finds" : String.join("; ", gpus));
    Optional<String> toolkit = built("toolkit-version");
    print(
        "Kernels",
        toolkit.isEmpty()
            ? "none: this is a CPU-only jar"
            : "CUDA " + toolkit.get() + ", for " + built("architectures").orElseThrow());

    try (SparkSession spark = start()) {
      verify(spark, Side.CPU);
      print("CPU sort", ROWS + " rows, verified");
      Optional<GpuRequiredException> noGpu = Side.whyNoGpu(spark);
      if (noGpu.isPresent()) {
        print("GPU sort", "not possible: " + noGpu.get().reason());
        print(
            "To fix", Remedy.of(noGpu.get().obstacle()) + " Until then, Sortie sorts on the CPU.");
      } else {
        verify(spark, Side.GPU);
        print("GPU sort", ROWS + " rows, verified");
        print("To fix", "nothing. The back end is " + Environment.backend(spark));
      }
    }
    return 0;
  }

  private SparkSession start() {
    try {
      return sparkOptions.start("sortie doctor");
    } catch (UnsupportedOperationException | LinkageError e) {
      throw new Failure(
          "Spark does not start on this Java. Set JAVA_HOME to a JDK 17 or 21: "
              + Failure.describe(e));
    }
  }

  private static void verify(SparkSession spark, Side side) {
    side.select(spark);
    Dataset<Row> sorted =
        spark.sql("SELECT id * %d %% %d k FROM range(%2$d) ORDER BY k".formatted(STRIDE, ROWS));
    List<Long> keys = sorted.collectAsList().stream().map(row -> row.getLong(0)).toList();
    side.checkRan(List.of(sorted.queryExecution().executedPlan()), true);
    if (!keys.equals(LongStream.range(0, ROWS).boxed().toList())) {
      throw new Failure(side.title + " gave wrong rows. Set spark.sortie.enabled=false.");
    }
  }

  private static Optional<String> built(String name) throws IOException {
    try (InputStream in = Sortie.class.getResourceAsStream(BUILT + name)) {
      return in == null
          ? Optional.empty()
          : Optional.of(new String(in.readAllBytes(), StandardCharsets.UTF_8).strip());
    }
  }

  private static void print(String topic, String finding) {
    System.out.printf("%-9s %s%n", topic, finding);
  }
}
