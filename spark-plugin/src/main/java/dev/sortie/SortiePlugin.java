package dev.sortie;

import dev.sortie.internal.startup.DriverStart;
import dev.sortie.internal.startup.ExecutorStart;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/** Turns Sortie on: {@code --conf spark.plugins=dev.sortie.SortiePlugin}. */
public final class SortiePlugin implements SparkPlugin {
  /** Spark calls this. */
  public SortiePlugin() {}

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverStart(SortieExtensions.class);
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorStart();
  }
}
