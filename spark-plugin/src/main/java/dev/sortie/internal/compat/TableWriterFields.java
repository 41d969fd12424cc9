package dev.sortie.internal.compat;

import dev.sortie.internal.compat.Reflection.Invoker;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * What a {@code DataFrameWriterV2} has been told, of which it shows nothing.
 *
 * @param provider empty unless one was given
 */
public record TableWriterFields(
    Dataset<?> rows,
    List<String> table,
    String provider,
    Map<String, String> options,
    Map<String, String> properties,
    List<Transform> partitioning) {

  private static final Probed<Function<CreateTableWriter<?>, TableWriterFields>> READER =
      Probed.by(TableWriterFields::search);

  private static final Probed<Invoker> APPEND = Probed.by(TableWriterFields::searchAppend);

  @SuppressWarnings("unchecked")
  private static Function<CreateTableWriter<?>, TableWriterFields> search(Reflection find)
      throws ReflectiveOperationException {
    // Since Spark 4.0 the public class is abstract.
    Class<?> type =
        find.typeIfPresent("org.apache.spark.sql.classic.DataFrameWriterV2")
            .orElse(DataFrameWriterV2.class);
    Invoker rows = find.field(type, "df", Dataset.class);
    Invoker table = find.field(type, "tableName", Seq.class);
    Invoker provider = find.field(type, "provider", Option.class);
    Invoker options = find.field(type, "options", scala.collection.Map.class);
    Invoker properties = find.field(type, "properties", scala.collection.Map.class);
    Invoker partitioning = find.field(type, "partitioning", Option.class);
    return writer -> {
      var format = (Option<String>) provider.with(writer);
      var layout = (Option<Seq<Transform>>) partitioning.with(writer);
      return new TableWriterFields(
          (Dataset<?>) rows.with(writer),
          Scala.list((Seq<String>) table.with(writer)),
          format.isDefined() ? format.get() : "",
          Scala.copy((scala.collection.Map<String, String>) options.with(writer)),
          Scala.copy((scala.collection.Map<String, String>) properties.with(writer)),
          layout.isDefined() ? Scala.list(layout.get()) : List.of());
    };
  }

  /** From Spark 4.2 it also takes whether the table's schema may change. */
  private static Invoker searchAppend(Reflection find) throws ReflectiveOperationException {
    Class<AppendData> append = AppendData.class;
    if (!find.hasMethod(append, "^withSchemaEvolution$")) {
      return find.method(
          append, "byName", append, NamedRelation.class, LogicalPlan.class, Map.class);
    }
    Invoker byName =
        find.method(
            append,
            "byName",
            append,
            NamedRelation.class,
            LogicalPlan.class,
            Map.class,
            boolean.class);
    return given -> byName.with(given[0], given[1], given[2], false);
  }

  public static TableWriterFields of(CreateTableWriter<?> writer) {
    return READER.get().apply(writer);
  }

  public UnresolvedRelation target() {
    return new UnresolvedRelation(Scala.seq(table), CaseInsensitiveStringMap.empty(), false);
  }

  /** The statement that appends these rows to the table, with these options. */
  public LogicalPlan append(LogicalPlan appended, Map<String, String> writeOptions) {
    return (LogicalPlan) APPEND.get().with(target(), appended, writeOptions);
  }
}
