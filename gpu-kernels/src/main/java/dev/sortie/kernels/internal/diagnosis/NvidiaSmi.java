package dev.sortie.kernels.internal.diagnosis;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Asks the program from which Spark's discovery script takes its addresses. */
public final class NvidiaSmi {
  /** It hangs on a GPU that has failed. */
  private static final int PATIENCE_SECONDS = 30;

  private NvidiaSmi() {}

  /** Empty if the program is missing or fails. */
  public static Map<String, String> uuidsByIndex() {
    return query("index,uuid").stream()
        .map(line -> line.strip().split(", *", -1))
        .filter(fields -> fields.length == 2)
        .collect(Collectors.toMap(fields -> fields[0], fields -> fields[1]));
  }

  /** A line of these fields for each GPU, or none if the program is missing, fails or hangs. */
  public static List<String> query(String fields) {
    try {
      Process query =
          new ProcessBuilder("nvidia-smi", "--query-gpu=" + fields, "--format=csv,noheader")
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      try {
        // A line for each GPU is far too little to fill the pipe.
        if (!query.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS) || query.exitValue() != 0) {
          return List.of();
        }
        return query.inputReader().lines().toList();
      } finally {
        query.destroyForcibly();
      }
    } catch (IOException notInstalled) {
      return List.of();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for nvidia-smi");
    }
  }
}
