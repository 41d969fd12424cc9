package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.log.Log;
import dev.sortie.internal.log.QueryName;

/** Warns of each kind of GPU fault once for an executor. */
final class LoggedNotices implements Notices {
  private final Log log = new Log();

  @Override
  public String gpuDemander() {
    return Setting.BACKEND.key() + "=gpu";
  }

  @Override
  public void deviceOutOfMemory(String cause) {
    log.warnOnce(
        "device memory",
        ("Sortie could not get GPU memory, so it splits such runs or sorts them on the CPU: %s."
                + " That slows %s. Free the GPU of other work, or lower %s to what is left.")
            .formatted(cause, QueryName.current(), Setting.DEVICE_MEMORY.key()));
  }

  @Override
  public void deviceLost(String cause) {
    log.warnOnce(
        "device lost",
        ("Sortie no longer uses a GPU that failed: %s. From %s on, this executor does without it."
                + " Check the GPU, and restart the executor to use it again.")
            .formatted(cause, QueryName.current()));
  }
}
