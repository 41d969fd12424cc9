package dev.sortie.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.SortiePlugin;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.apache.spark.deploy.SparkSubmit;
import org.apache.spark.launcher.JavaModuleOptions;

/**
 * A Spark installation that has no part of Sortie, and Spark's own submit program over it. The test
 * classes are the application.
 */
final class SubmittedSpark {
  private final Path home;
  private final Path application;

  SubmittedSpark(Path home) throws IOException {
    this.home = home;
    Files.createFile(home.resolve("RELEASE"));
    Path jars = Files.createDirectory(home.resolve("jars"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry).toAbsolutePath().normalize();
      if (Files.isRegularFile(jar) && !jar.equals(pluginJar()) && !jar.equals(origin(getClass()))) {
        Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
      }
    }
    application = home.resolve("application.jar");
    String[] pack = {"-cf", application.toString(), "-C", origin(getClass()).toString(), "."};
    assertEquals(0, ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, pack));
  }

  static Path pluginJar() {
    return origin(SortiePlugin.class);
  }

  /** Runs a main class to its successful end, and returns what it and its executors logged. */
  String submit(List<String> options, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(
        List.of("-Xmx1g", "-cp", home.resolve("jars") + "/*", SparkSubmit.class.getName()));
    command.addAll(List.of("--conf", "spark.ui.enabled=false", "--class", main.getName()));
    command.addAll(options);
    command.add(application.toString());
    command.addAll(List.of(arguments));

    Path log = home.resolve("driver.log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
    builder.environment().put("SPARK_HOME", home.toString());
    builder.environment().put("SPARK_SCALA_VERSION", "2.13");
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    // These JVMs live for seconds, so the optimising compiler would only cost time.
    builder.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    Process driver = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      int status = driver.waitFor();
      StringBuilder text = new StringBuilder(Files.readString(log));
      try (var files = Files.find(home, 4, (file, attributes) -> file.endsWith("stderr"))) {
        for (Path executorLog : files.toList()) {
          text.append(Files.readString(executorLog));
        }
      }
      assertEquals(0, status, () -> text.toString().replaceAll("(?m)^\\S+ \\S+ INFO .*\n", ""));
      return text.toString();
    } finally {
      driver.descendants().forEach(ProcessHandle::destroyForcibly);
      driver.destroyForcibly();
    }
  }

  private static Path origin(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).normalize();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
