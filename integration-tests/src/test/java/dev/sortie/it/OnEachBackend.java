package dev.sortie.it;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a class's tests on both back ends, or on the one that {@code -Dsortie.backend} names. */
@ParameterizedClass(name = "{0}")
@MethodSource("backends")
abstract class OnEachBackend {
  private static final String SETTING = "spark.sortie.backend";

  private static boolean gpuTried;
  private static String whyNoGpu;

  @Parameter String backend;
  SparkSession spark;
  Oracle oracle;

  static Stream<String> backends() {
    return Stream.of(System.getProperty("sortie.backend", "cpu,gpu").split(","));
  }

  private static synchronized void skipWithNoGpu(String backend) {
    if (backend.equals("cpu")
        || !System.getProperty("sortie.requireGpu", "false").equals("false")) {
      return;
    }
    if (!gpuTried) {
      SparkSession session = EmbeddedSpark.newSession(Map.of());
      session.conf().set(SETTING, backend);
      try {
        session.sql("SELECT id FROM range(0, 100, 1, 1) SORT BY -id").collectAsList();
      } catch (Exception e) {
        if (!String.valueOf(e.getMessage()).contains(SETTING)) {
          throw e;
        }
        whyNoGpu = ExceptionUtils.getRootCause(e).getMessage();
        System.err.println("Skipping the GPU tests. " + whyNoGpu);
      }
      gpuTried = true;
    }
    assumeTrue(whyNoGpu == null, whyNoGpu);
  }

  /** The settings that Spark must be started with. */
  Map<String, String> startUpSettings() {
    return Map.of();
  }

  @BeforeEach
  final void openSession() {
    skipWithNoGpu(backend);
    use(startUpSettings());
  }

  /** Moves to a new session. Only a test that is not concurrent may change the settings. */
  final void use(Map<String, String> startUpSettings) {
    spark = EmbeddedSpark.newSession(startUpSettings);
    set(SETTING, backend);
    oracle = new Oracle(spark);
  }

  final void set(String key, Object value) {
    spark.conf().set(key, value.toString());
  }
}
