package dev.sortie.internal.iceberg;

import static dev.sortie.internal.iceberg.IcebergVersion.PACKAGE;

import dev.sortie.internal.compat.Probed;
import dev.sortie.internal.compat.Reflection;
import dev.sortie.internal.compat.Reflection.Invoker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.types.StructType;

/** Looks into a write that Iceberg has planned. */
final class PlannedWrite {
  private static final String OF_FILES = PACKAGE + "spark.source.SparkWrite";
  private static final String OF_DELTAS = PACKAGE + "spark.source.SparkPositionDeltaWrite";
  private static final int LAST_FORMAT_VERSION = 3;

  private static final Probed<Optional<WriteCalls>> CALLS =
      Probed.by(IcebergVersion.ifKnown(PlannedWrite::search));

  private record WriteCalls(
      List<WriteFields> kinds, Invoker tableProperties, Invoker formatVersion) {}

  /** Each takes the write. A merge-on-read {@code DELETE} has no schema. */
  private record WriteFields(
      Class<?> type,
      Invoker table,
      Invoker properties,
      Invoker format,
      Invoker schema,
      Invoker rows) {}

  private PlannedWrite() {}

  private static WriteCalls search(Reflection find) throws ReflectiveOperationException {
    Class<?> table = find.type(PACKAGE + "Table");
    Class<?> schema = find.type(PACKAGE + "Schema");
    Class<?> files = find.type(OF_FILES);
    Class<?> deltas = find.type(OF_DELTAS);
    Class<?> context = find.fieldType(deltas, "context");
    Invoker contextOf = find.field(deltas, "context", context);
    Function<Invoker, Invoker> inContext = field -> write -> field.with(contextOf.with(write));
    return new WriteCalls(
        List.of(
            new WriteFields(
                files,
                find.field(files, "table", table),
                find.field(files, "writeProperties", Map.class),
                find.field(files, "format", Enum.class),
                find.field(files, "writeSchema", schema),
                find.field(files, "dsSchema", StructType.class)),
            new WriteFields(
                deltas,
                find.field(deltas, "table", table),
                find.field(deltas, "writeProperties", Map.class),
                inContext.apply(find.field(context, "dataFileFormat", Enum.class)),
                inContext.apply(find.field(context, "dataSchema", schema)),
                inContext.apply(find.field(context, "dataSparkType", StructType.class)))),
        find.method(table, "properties", Map.class),
        find.method(find.type(PACKAGE + "TableUtil"), "formatVersion", int.class, table));
  }

  /** Whether it is Iceberg's, of any version, and may add data files. */
  static boolean addsData(Write write) {
    Class<?> parent = write.getClass().getSuperclass();
    return (write.getClass().getName().equals(OF_DELTAS) || parent.getName().equals(OF_FILES))
        && fieldsOf(write).map(fields -> fields.schema.with(write) != null).orElse(true);
  }

  private static Optional<WriteFields> fieldsOf(Write write) {
    return CALLS.get().stream()
        .flatMap(calls -> calls.kinds.stream())
        .filter(fields -> fields.type.isInstance(write))
        .findFirst();
  }

  /** For a write that {@link #addsData}, with an Iceberg that Sortie knows. */
  @SuppressWarnings("unchecked")
  static Optional<String> refusal(Write write) {
    WriteFields fields = fieldsOf(write).orElse(null);
    if (fields == null) {
      return Optional.of("its Iceberg is another than the one that Sortie started with");
    }
    WriteCalls calls = CALLS.get().orElseThrow();
    String format = ((Enum<?>) fields.format.with(write)).name();
    if (!format.equals("PARQUET")) {
      return Optional.of("its files are " + format);
    }
    Object table = fields.table.with(write);
    Map<String, String> properties =
        new HashMap<>((Map<String, String>) calls.tableProperties.with(table));
    properties.putAll((Map<String, String>) fields.properties.with(write));
    return formatRefusal(calls, table)
        .or(() -> WriteProperties.refusal(properties))
        .or(
            () ->
                IcebergSchemas.refusal(
                    fields.schema.with(write), (StructType) fields.rows.with(write)));
  }

  private static Optional<String> formatRefusal(WriteCalls calls, Object table) {
    try {
      int version = (Integer) calls.formatVersion.with(table);
      return version <= LAST_FORMAT_VERSION
          ? Optional.empty()
          : Optional.of("the table's format version is " + version);
    } catch (IllegalArgumentException e) {
      return Optional.of("the table does not tell its format version");
    }
  }
}
