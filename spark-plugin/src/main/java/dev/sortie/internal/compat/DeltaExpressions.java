package dev.sortie.internal.compat;

import java.lang.reflect.Constructor;
import org.apache.spark.Partitioner;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.util.Utils;

/** The two expressions by which Delta turns a value into the number of its range. */
public final class DeltaExpressions {
  private static final String PACKAGE = "org.apache.spark.sql.delta.expressions.";
  private static final String RANGE_ID = PACKAGE + "RangePartitionId";

  private DeltaExpressions() {}

  /** By the class loader that Spark is now loading extensions with, Delta's among them. */
  public static boolean arePresent() {
    return Utils.classIsLoadable(RANGE_ID);
  }

  /** Whether it is the one that waits for its ranges, in a build of Delta that has the other. */
  public static boolean isRangeId(Expression value) {
    if (!value.getClass().getName().equals(RANGE_ID)) {
      return false;
    }
    try {
      var unused = lookupBeside(value);
      return Reflection.find(value.getClass(), "numPartitions").isPresent();
    } catch (ReflectiveOperationException anotherBuild) {
      return false;
    }
  }

  public static int ranges(Expression rangeId) {
    return (Integer) Reflection.call(rangeId, "numPartitions");
  }

  /** What takes a range id's place. The partitioner is given rows of one field. */
  public static Expression partitionOf(Expression rangeId, Partitioner partitioner) {
    return (Expression)
        Reflection.unchecked(
            () -> lookupBeside(rangeId).newInstance(rangeId.children().head(), partitioner));
  }

  private static Constructor<?> lookupBeside(Expression rangeId)
      throws ReflectiveOperationException {
    return Class.forName(PACKAGE + "PartitionerExpr", false, rangeId.getClass().getClassLoader())
        .getConstructor(Expression.class, Partitioner.class);
  }
}
