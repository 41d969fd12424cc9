package dev.sortie.command.internal.harness;

import dev.sortie.command.internal.Failure;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a main class in another JVM, and watches its memory from outside. */
public final class ResidentMemory {
  /** The peak comes first. Sandboxed kernels keep none, and then the polling finds it. */
  private static final Pattern PEAK_RESIDENT = Pattern.compile("Vm(?:HWM|RSS):\\s*(\\d+) kB");

  private ResidentMemory() {}

  /** Returns the peak resident memory in MiB, as Linux counts it. */
  public static long peakMib(Class<?> main, int heapMib, List<String> arguments)
      throws IOException, InterruptedException {
    if (!Files.exists(Path.of("/proc/self/status"))) {
      throw new Failure("resident memory is read from /proc, which needs Linux");
    }
    // The JVM's warnings, which explain a failure, would go with its discarded output.
    List<String> options =
        ChildJvm.heapOptions(heapMib, "-XX:+AlwaysPreTouch", "-Xlog:all=warning:stderr");
    ProcessBuilder launcher = ChildJvm.launcher(main, options, List.of());
    launcher.command().addAll(arguments);
    Process jvm = launcher.redirectOutput(Redirect.DISCARD).start();
    Runtime.getRuntime().addShutdownHook(new Thread(jvm::destroy));
    long peakKib = 0;
    while (!jvm.waitFor(50, TimeUnit.MILLISECONDS)) {
      peakKib = Math.max(peakKib, peakKib(jvm));
    }
    if (jvm.exitValue() != 0) {
      throw new Failure("the measured JVM ended with status " + jvm.exitValue());
    }
    return peakKib >> 10;
  }

  private static long peakKib(Process jvm) {
    try {
      Matcher peak =
          PEAK_RESIDENT.matcher(Files.readString(Path.of("/proc/" + jvm.pid(), "status")));
      return peak.find() ? Long.parseLong(peak.group(1)) : 0;
    } catch (IOException justEnded) {
      return 0;
    }
  }
}
