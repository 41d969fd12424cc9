package dev.sortie.internal.write;

import dev.sortie.internal.compat.ParquetLibrary;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.log.Log;
import dev.sortie.internal.parquet.ParquetSettings;
import dev.sortie.internal.parquet.ParquetTypes;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/** Gives Sortie's writer to a Parquet write whose stage has one of Sortie's operators. */
public final class WriteRule {
  private static final Log LOG = new Log();

  private WriteRule() {}

  /** Decides afresh each time, since adaptive execution may have taken a sort out of the stage. */
  public static SparkPlan apply(SparkPlan plan, Predicate<SparkPlan> isSorties) {
    if (plan instanceof DataWritingCommandExec command) {
      return plan.withNewChildren(Scala.seq(List.of(apply(command.child(), isSorties))));
    }
    if (!(plan instanceof WriteFilesExec write) || !writesParquet(plan)) {
      return plan;
    }
    boolean wanted =
        Setting.PARQUET_WRITER.valueIn(SQLConf.get()) && Inputs.stageHas(write, isSorties);
    if (wanted == isReplaced(write)) {
      return plan;
    }
    Optional<String> refusal =
        wanted ? refusal(SparkSession.active().sessionState(), write) : Optional.empty();
    if (refusal.isPresent()) {
      logRefusal(refusal.get());
      return plan;
    }
    SparkPlan replaced =
        write instanceof SortieWriteFiles ours ? ours.stock() : SortieWriteFiles.of(write);
    replaced.copyTagsFrom(write);
    return replaced;
  }

  static void logRefusal(String why) {
    LOG.informOnce("Sortie leaves a Parquet write to Spark, because " + why);
  }

  /** A subclass of the format may write anything. */
  public static boolean writesParquet(SparkPlan node) {
    return node instanceof WriteFilesExec write
        && (node.getClass() == WriteFilesExec.class || isReplaced(node))
        && write.fileFormat().getClass() == ParquetFileFormat.class;
  }

  public static boolean isReplaced(SparkPlan node) {
    return node instanceof SortieWriteFiles;
  }

  /** Says why a node that {@link #writesParquet} keeps Spark's writer. */
  public static Optional<String> refusal(SessionState session, SparkPlan node) {
    WriteFilesExec write = (WriteFilesExec) node;
    List<Attribute> folders = Scala.list(write.partitionColumns());
    List<Attribute> stored =
        Scala.list(write.child().output()).stream()
            .filter(column -> folders.stream().noneMatch(f -> f.name().equals(column.name())))
            .toList();
    return refusal(session, DataTypeUtils.fromAttributes(Scala.seq(stored)), write.options());
  }

  /** The same for a write that is not planned yet. */
  public static Optional<String> refusal(
      SessionState session, StructType schema, Map<String, String> options) {
    SQLConf conf = session.conf();
    if (!Setting.PARQUET_WRITER.valueIn(conf)) {
      return Optional.of(Setting.PARQUET_WRITER.key() + " is false");
    }
    if (!conf.plannedWriteEnabled()) {
      return Optional.of(SQLConf.PLANNED_WRITE_ENABLED().key() + " is false");
    }
    return ParquetLibrary.sparks()
        .refusal()
        .or(() -> ParquetTypes.refusal(schema))
        .or(() -> settingsRefusal(session, options));
  }

  /** Foresees the job's configuration, which Spark makes only when the write runs. */
  private static Optional<String> settingsRefusal(
      SessionState session, Map<String, String> options) {
    Configuration job = session.newHadoopConfWithOptions(options);
    if (session.conf().writeLegacyParquetFormat()) {
      job.setBoolean(ParquetSettings.LEGACY_FORMAT, true);
    }
    try {
      job.set(
          ParquetOutputFormat.COMPRESSION,
          new ParquetOptions(options, session.conf()).compressionCodecClassName());
    } catch (IllegalArgumentException e) {
      return Optional.of("Spark does not know its codec");
    }
    return ParquetSettings.refusal(job);
  }
}
