package dev.sortie.internal.log;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.spark.SparkEnv;

/** Sortie's one logger, and a memory of what it has said already. */
public final class Log {
  /**
   * Log4j has a configuration for each class loader, and under userClassPathFirst Sortie's has
   * none.
   */
  public static final Logger LOGGER =
      LogManager.getContext(SparkEnv.class.getClassLoader(), false)
          .getLogger("dev.sortie.SortiePlugin");

  private final Set<String> said = ConcurrentHashMap.newKeySet();

  public void warnOnce(String topic, String message) {
    if (said.add(topic)) {
      LOGGER.warn("{}", message);
    }
  }

  /** For what is no fault, and may well cost nothing. It adds the first query that met it. */
  public void informOnce(String message) {
    if (said.add(message)) {
      LOGGER.info("{} (first in {})", message, QueryName.current());
    }
  }
}
