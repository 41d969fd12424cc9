package dev.sortie.internal.compat;

import dev.sortie.internal.config.Setting;
import dev.sortie.internal.log.Log;
import dev.sortie.internal.log.QueryName;
import org.apache.spark.sql.internal.SQLConf;

/** Tells the user of work that is left to Spark, once for each reason. */
public final class FallbackPolicy {
  private final Log log = new Log();

  public void leaveSort(SQLConf conf, String why) {
    failIfAsked(Setting.ON_FALLBACK.valueIn(conf), why);
    warn("a sort", why);
  }

  public void leaveExchange(String why) {
    warn("an exchange", why);
  }

  private void warn(String what, String why) {
    // The probe has told of a misfit already.
    if (!Feature.isRefusal(why)) {
      log.warnOnce(
          what + why,
          "Sortie leaves %s to Spark: %s. So that part of %s, and of any like it, is no faster than Spark's."
              .formatted(what, why, QueryName.current()));
    }
  }

  public static void failIfAsked(Setting.Fallback fallback, String why) {
    if (fallback == Setting.Fallback.FAIL) {
      throw new UnsupportedOperationException(
          Setting.ON_FALLBACK.key() + " is fail, and a sort would be left to Spark: " + why);
    }
  }
}
