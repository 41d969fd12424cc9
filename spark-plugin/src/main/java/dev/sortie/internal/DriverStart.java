package dev.sortie.internal;

import dev.sortie.SortieExtensions;
import dev.sortie.internal.task.HostBudget;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple2;

/** Checks the settings and adds Sortie's rules to every session. It never touches a GPU. */
public final class DriverStart implements DriverPlugin {
  private static final String EXTENSIONS = "spark.sql.extensions";

  @Override
  public Map<String, String> init(SparkContext context, PluginContext plugin) {
    SparkConf conf = plugin.conf();
    Setting.ALL.forEach(setting -> setting.in(conf));
    warnOfUnknownSettings(conf);
    warnOfIdleCores(conf);

    String ours = SortieExtensions.class.getName();
    String others = conf.get(EXTENSIONS, "");
    if (Arrays.stream(others.split(",")).map(String::strip).noneMatch(ours::equals)) {
      conf.set(EXTENSIONS, others.isBlank() ? ours : others + "," + ours);
    }
    return Map.of();
  }

  private static void warnOfUnknownSettings(SparkConf conf) {
    for (Tuple2<String, String> entry : conf.getAll()) {
      String key = entry._1();
      if (key.toLowerCase(Locale.ROOT).startsWith(Setting.PREFIX)
          && Setting.ALL.stream().noneMatch(setting -> setting.key().equals(key))) {
        String nearest =
            Setting.ALL.stream()
                .map(Setting::key)
                .min(Comparator.comparingInt(known -> distance(known, key)))
                .orElseThrow();
        Log.LOGGER.warn("Sortie has no setting {}. Did you mean {}?", key, nearest);
      }
    }
  }

  private static int distance(String a, String b) {
    return UTF8String.fromString(a.toLowerCase(Locale.ROOT))
        .levenshteinDistance(UTF8String.fromString(b.toLowerCase(Locale.ROOT)));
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
