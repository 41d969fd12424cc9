package dev.sortie.internal.iceberg;

import dev.sortie.internal.config.Setting;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.log.Log;
import dev.sortie.internal.parquet.ParquetTypes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.V2ExistingTableWriteExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** Gives Sortie's writer to an Iceberg write whose stage has one of Sortie's operators. */
public final class IcebergRule {
  private static final Log LOG = new Log();

  private IcebergRule() {}

  /**
   * Marks the plan if it is such a write.
   *
   * @param sorts whether the tasks that give a plan's rows run such an operator, or are about to
   */
  public static SparkPlan apply(SparkPlan plan, Predicate<SparkPlan> sorts) {
    if (!addsData(plan)
        || isMarked(plan)
        || !Setting.ENABLED.valueIn(SQLConf.get())
        || !Setting.PARQUET_WRITER.valueIn(SQLConf.get())
        || !sorts.test(plan.children().head())) {
      return plan;
    }
    Optional<String> refusal = refusal(SQLConf.get(), plan);
    if (refusal.isPresent()) {
      logRefusal(refusal.get());
      return plan;
    }
    return plan.withNewChildren(
        Scala.seq(List.of(new SortieIcebergWrite(plan.children().head(), sorts))));
  }

  static void logRefusal(String why) {
    LOG.informOnce("Sortie leaves a write to Iceberg, because " + why);
  }

  /** Whether the node writes an Iceberg table's data files. */
  public static boolean addsData(SparkPlan node) {
    return node instanceof V2ExistingTableWriteExec exec && PlannedWrite.addsData(exec.write());
  }

  /** For a node that {@link #addsData}. */
  public static boolean isMarked(SparkPlan node) {
    return node.children().head() instanceof SortieIcebergWrite;
  }

  /** Says why a node that {@link #addsData} keeps Iceberg's writer. */
  public static Optional<String> refusal(SQLConf conf, SparkPlan node) {
    return refusal(conf).or(() -> PlannedWrite.refusal(((V2ExistingTableWriteExec) node).write()));
  }

  /** The same for a table that is yet to be made, as far as that can be foreseen. */
  public static Optional<String> refusal(
      SQLConf conf, StructType schema, Map<String, String> properties) {
    String format = properties.getOrDefault("write.format.default", "parquet");
    return refusal(conf)
        .or(
            () ->
                format.equalsIgnoreCase("parquet")
                    ? Optional.empty()
                    : Optional.of("its files are " + format.toUpperCase(Locale.ROOT)))
        .or(() -> WriteProperties.refusal(properties))
        .or(() -> ParquetTypes.refusal(schema));
  }

  private static Optional<String> refusal(SQLConf conf) {
    return Setting.PARQUET_WRITER.valueIn(conf)
        ? IcebergVersion.refusal().or(StockAppender::libraryRefusal)
        : Optional.of(Setting.PARQUET_WRITER.key() + " is false");
  }
}
