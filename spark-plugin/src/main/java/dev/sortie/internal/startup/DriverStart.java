package dev.sortie.internal.startup;

import dev.sortie.internal.compat.FallbackPolicy;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.executor.HostBudget;
import dev.sortie.internal.log.Log;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import scala.Tuple2;

/** Checks the settings and adds Sortie's rules to every session. It never touches a GPU. */
public final class DriverStart implements DriverPlugin {
  /** Tells the executors that they will get no work. */
  static final String IDLE = "idle";

  /** Spark copies it into the event log, where {@code assess} finds it. */
  private static final String MISFIT = "misfit";

  private static final String EXTENSIONS = "spark.sql.extensions";

  private final String ourExtensions;

  /** It adds this class to the session's extensions. */
  public DriverStart(Class<?> extensions) {
    ourExtensions = extensions.getName();
  }

  @Override
  public Map<String, String> init(SparkContext context, PluginContext plugin) {
    SparkConf conf = plugin.conf();
    Setting.ALL.forEach(setting -> setting.in(conf));
    Setting.warnOfUnknown(Arrays.stream(conf.getAll()).map(Tuple2::_1).toList());
    Optional<String> misfit = Feature.SORT.refusal();
    if (misfit.isPresent()) {
      FallbackPolicy.failIfAsked(Setting.ON_FALLBACK.valueIn(conf), misfit.get());
      return Map.of(IDLE, "", MISFIT, misfit.get());
    }
    warnOfIdleCores(conf);

    String others = conf.get(EXTENSIONS, "");
    if (Arrays.stream(others.split(",")).map(String::strip).noneMatch(ourExtensions::equals)) {
      conf.set(EXTENSIONS, others.isBlank() ? ourExtensions : others + "," + ourExtensions);
    }
    return Feature.EXCHANGE.refusal().map(why -> Map.of(MISFIT, why)).orElse(Map.of());
  }

  private static void warnOfIdleCores(SparkConf conf) {
    double perTask = conf.getDouble("spark.task.resource.gpu.amount", 0);
    int perExecutor = conf.getInt("spark.executor.resource.gpu.amount", 0);
    int slots = HostBudget.taskSlots(conf);
    if (perExecutor > 0 && perTask > 0 && Math.floor(perExecutor / perTask) < slots) {
      Log.LOGGER.warn(
          "spark.task.resource.gpu.amount={} lets an executor run {} tasks, though it has cores for"
              + " {}. Sortie's tasks share a GPU, so set it to {} or less.",
          perTask,
          (int) (perExecutor / perTask),
          slots,
          Math.floor(1e4 * perExecutor / slots) / 1e4);
    }
  }
}
