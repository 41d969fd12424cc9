package dev.sortie.internal.parquet;

import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PathStep;
import dev.sortie.kernels.internal.parquet.PathStep.StepKind;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructType;

/** Finds the way from a row to each of a file's columns, by walking both schemas together. */
public final class LeafColumns {
  private final List<LeafColumn> leaves = new ArrayList<>();
  private final List<PathStep> path = new ArrayList<>();

  private LeafColumns() {}

  public static List<LeafColumn> of(WrittenFields fields, MessageType schema) {
    LeafColumns walk = new LeafColumns();
    for (int i = 0; i < fields.ordinals().size(); i++) {
      walk.visitField(fields.row(), fields.ordinals().get(i), schema.getType(i));
    }
    if (walk.leaves.size() != schema.getColumns().size()) {
      throw new IllegalStateException(schema + " does not match " + fields.row().simpleString());
    }
    return walk.leaves;
  }

  private void visitField(StructType owner, int ordinal, Type stored) {
    visit(
        PathStep.field(ordinal, owner.size(), isOptional(stored)),
        owner.fields()[ordinal].dataType(),
        stored);
  }

  /** A list's or a map's one child is the repeated group, which holds these. */
  private void visitRepeated(StepKind kind, DataType type, GroupType owner, int child) {
    Type stored = owner.getType(0).asGroupType().getType(child);
    visit(PathStep.repeated(kind, isOptional(stored)), type, stored);
  }

  private void visit(PathStep step, DataType declared, Type stored) {
    DataType type = ParquetTypes.stored(declared);
    path.add(step);
    if (type instanceof StructType struct) {
      for (int i = 0; i < struct.size(); i++) {
        visitField(struct, i, stored.asGroupType().getType(i));
      }
    } else if (type instanceof ArrayType array) {
      visitRepeated(StepKind.ARRAY_ELEMENTS, array.elementType(), stored.asGroupType(), 0);
    } else if (type instanceof MapType map) {
      visitRepeated(StepKind.MAP_KEYS, map.keyType(), stored.asGroupType(), 0);
      visitRepeated(StepKind.MAP_VALUES, map.valueType(), stored.asGroupType(), 1);
    } else {
      Conversion conversion = conversion(type, stored.asPrimitiveType());
      leaves.add(
          conversion == Conversion.WIDE_DECIMAL
              ? new LeafColumn(path, conversion, stored.asPrimitiveType().getTypeLength())
              : new LeafColumn(path, conversion));
    }
    path.remove(path.size() - 1);
  }

  private static boolean isOptional(Type stored) {
    return stored.isRepetition(Type.Repetition.OPTIONAL);
  }

  private static Conversion conversion(DataType type, PrimitiveType stored) {
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> Conversion.BOOLEAN;
      case INT32 -> toInt(type);
      case INT64 ->
          isCoarser(stored.getLogicalTypeAnnotation())
              ? Conversion.LONG_TO_THOUSANDS
              : Conversion.LONG;
      case INT96 -> Conversion.MICROS_TO_INT96;
      case FLOAT -> Conversion.FLOAT;
      case DOUBLE -> Conversion.DOUBLE;
      case BINARY -> Conversion.BYTES;
      case FIXED_LEN_BYTE_ARRAY -> Conversion.WIDE_DECIMAL;
    };
  }

  private static Conversion toInt(DataType type) {
    if (type instanceof ByteType) {
      return Conversion.BYTE_TO_INT;
    }
    if (type instanceof ShortType) {
      return Conversion.SHORT_TO_INT;
    }
    return type instanceof DecimalType ? Conversion.LONG_TO_INT : Conversion.INT;
  }

  /** A row holds a timestamp as microseconds, and a time of day as nanoseconds. */
  private static boolean isCoarser(LogicalTypeAnnotation stored) {
    return (stored instanceof TimestampLogicalTypeAnnotation timestamp
            && timestamp.getUnit() == TimeUnit.MILLIS)
        || (stored instanceof TimeLogicalTypeAnnotation time && time.getUnit() == TimeUnit.MICROS);
  }
}
