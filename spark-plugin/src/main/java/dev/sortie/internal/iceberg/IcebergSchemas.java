package dev.sortie.internal.iceberg;

import static dev.sortie.internal.iceberg.IcebergVersion.PACKAGE;

import dev.sortie.internal.compat.Probed;
import dev.sortie.internal.compat.Reflection;
import dev.sortie.internal.compat.Reflection.Invoker;
import dev.sortie.internal.parquet.ParquetTypes;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.StructType;

/** Looks into Iceberg's schemas. */
final class IcebergSchemas {
  /** Not the others, such as a UUID, which a row does not hold as a file does. */
  private static final Set<String> WRITTEN_TYPES =
      Set.of(
          "BOOLEAN",
          "INTEGER",
          "LONG",
          "FLOAT",
          "DOUBLE",
          "DECIMAL",
          "DATE",
          "TIMESTAMP",
          "STRING",
          "BINARY",
          "STRUCT",
          "LIST",
          "MAP");

  private static final Probed<Optional<SchemaCalls>> CALLS =
      Probed.by(IcebergVersion.ifKnown(IcebergSchemas::search));

  private record SchemaCalls(Invoker names, Invoker findType, Invoker typeId) {}

  private IcebergSchemas() {}

  private static SchemaCalls search(Reflection find) throws ReflectiveOperationException {
    Class<?> schema = find.type(PACKAGE + "Schema");
    Class<?> type = find.type(PACKAGE + "types.Type");
    return new SchemaCalls(
        find.method(schema, "idToName", Map.class),
        find.method(schema, "findType", type, int.class),
        find.method(type, "typeId", Enum.class));
  }

  static Object typeOf(Object schema, int fieldId) {
    return calls().findType.with(schema, fieldId);
  }

  /** Says why rows of this type cannot go into files of this schema. */
  static Optional<String> refusal(Object schema, StructType rows) {
    for (var field : new TreeMap<>((Map<?, ?>) calls().names.with(schema)).entrySet()) {
      Object type = typeOf(schema, (Integer) field.getKey());
      if (!WRITTEN_TYPES.contains(((Enum<?>) calls().typeId.with(type)).name())) {
        return Optional.of("column " + field.getValue() + " holds the type " + type);
      }
    }
    return ParquetTypes.refusal(rows);
  }

  private static SchemaCalls calls() {
    return CALLS.get().orElseThrow();
  }
}
