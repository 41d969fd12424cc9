package dev.sortie.internal.compat;

import dev.sortie.internal.config.Setting;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.internal.SQLConf;

/** Apart from the rest of the exchange, since the planner asks even where that does not link. */
public final class ShuffleManagers {
  private ShuffleManagers() {}

  public static boolean isSparks() {
    return SparkEnv.get().shuffleManager().getClass() == SortShuffleManager.class;
  }

  /** Says why this application's shuffles have to stay Spark's own, if they do. */
  public static Optional<String> refusal() {
    Setting<Boolean> allowed = Setting.REMOTE_SHUFFLE;
    return isSparks()
            || allowed.in(SQLConf.get()).orElseGet(() -> allowed.valueIn(SparkEnv.get().conf()))
        ? Optional.empty()
        : Optional.of(
            "Sortie is not tested with the shuffle manager %s, and %s is false"
                .formatted(SparkEnv.get().shuffleManager().getClass().getName(), allowed.key()));
  }
}
