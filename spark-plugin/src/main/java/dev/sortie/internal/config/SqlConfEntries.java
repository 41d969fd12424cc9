package dev.sortie.internal.config;

import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;

/** Makes the settings known to Spark, for {@code spark.conf.get} and {@code SET -v}. */
public final class SqlConfEntries {
  private SqlConfEntries() {}

  /** As plain text, since {@link Setting} checks a value when it is used. */
  @SuppressWarnings("LockOnNonEnclosingClassLiteral")
  public static void register() {
    // Another class loader's copy of Sortie may be doing the same.
    synchronized (SQLConf.class) {
      for (Setting<?> setting : Setting.ALL) {
        if (!SQLConf$.MODULE$.containsConfigKey(setting.key())) {
          SQLConf.buildConf(setting.key())
              .doc(setting.meaning() + " It is " + setting.accepts() + ".")
              .stringConf()
              .createWithDefaultString(setting.byDefault());
        }
      }
    }
  }
}
