package dev.sortie;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.config.SqlConfEntries;
import dev.sortie.internal.delta.RangeIdRule;
import dev.sortie.internal.iceberg.ZOrderRule;
import dev.sortie.internal.plan.Planner;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Sortie's planner rules. {@link SortiePlugin} adds this class to {@code spark.sql.extensions};
 * name it there yourself only where {@code spark.plugins} cannot be set.
 */
public final class SortieExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  /** Spark calls this. */
  public SortieExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (Feature.SORT.refusal().isEmpty()) {
      Planner.addTo(extensions);
    }
    if (Feature.DISPLAY.refusal().isEmpty()) {
      SqlConfEntries.register();
    }
    if (Feature.DELTA.refusal().isEmpty()) {
      RangeIdRule.addTo(extensions);
    }
    if (Feature.Z_ORDER.refusal().isEmpty()) {
      ZOrderRule.addTo(extensions);
    }
    return BoxedUnit.UNIT;
  }
}
