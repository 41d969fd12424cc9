package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.internal.config.Log;
import dev.sortie.internal.config.Setting;

/** Logs each kind of event once for an executor. */
final class LoggedNotices implements Notices {
  /** Merging less takes only seconds of one core. */
  private static final long NOTABLE_MERGED_BYTES = 4L << 30;

  private final Log log = new Log();
  private final BudgetAdvice host =
      new BudgetAdvice(Setting.HOST_MEMORY, ", and spark.executor.memoryOverhead by as much");
  private final BudgetAdvice device = new BudgetAdvice(Setting.DEVICE_MEMORY, "");

  @Override
  public String gpuDemander() {
    return Setting.BACKEND.key() + "=gpu";
  }

  @Override
  public void deviceOutOfMemory(String cause) {
    log.warnOnce(
        "device memory",
        "Sortie could not get GPU memory, so it splits such runs or sorts them on the CPU: "
            + cause);
  }

  @Override
  public void deviceLost(String cause) {
    log.warnOnce("device lost", "Sortie no longer uses a GPU that failed: " + cause);
  }

  @Override
  public void hostBudgetLimitsRuns(long wantedBytes, long mergedBytes) {
    host.add(wantedBytes, mergedBytes);
  }

  @Override
  public void deviceBudgetLimitsRuns(long wantedBytes, long mergedBytes) {
    device.add(wantedBytes, mergedBytes);
  }

  /** Adds up the merging that one budget has caused, until avoiding it is worth a user's time. */
  private final class BudgetAdvice {
    private final Setting<Long> setting;
    private final String alsoRaise;
    private long wantedBytes;
    private long mergedBytes;

    BudgetAdvice(Setting<Long> setting, String alsoRaise) {
      this.setting = setting;
      this.alsoRaise = alsoRaise;
    }

    synchronized void add(long wanted, long merged) {
      wantedBytes = Math.max(wantedBytes, wanted);
      mergedBytes += merged;
      if (mergedBytes >= NOTABLE_MERGED_BYTES) {
        log.warnOnce(
            setting.key(),
            ("Sortie has merged %d GiB of rows in this executor that it could have sorted in one"
                    + " pass. To save that, raise %s to %dm%s.")
                .formatted(mergedBytes >> 30, setting.key(), (wantedBytes >> 20) + 1, alsoRaise));
      }
    }
  }
}
