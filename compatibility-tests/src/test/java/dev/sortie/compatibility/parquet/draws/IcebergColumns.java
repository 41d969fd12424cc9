package dev.sortie.compatibility.parquet.draws;

import dev.sortie.compatibility.plans.Dice;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructField;

/** Draws columns of the types that an Iceberg table can have. */
public final class IcebergColumns {
  /** A column, and what gives its values in turn. */
  public record IcebergColumn(StructField field, Supplier<Object> values) {}

  private IcebergColumns() {}

  /** Its text may be invalid. */
  public static IcebergColumn of(Dice dice, StructField field, int rows, int valueBytes) {
    return new IcebergColumn(
        field, new ColumnValues(field, dice.fork(), true, rows, valueBytes)::next);
  }

  /** Of any type, with valid text. */
  public static IcebergColumn draw(Dice dice, String name, int rows, int valueBytes) {
    while (true) {
      int depth = dice.oneOf(0, 0, 0, 0, 1, 1, 1, 2, 2, 3);
      StructField field = new Schemas(dice, 3.5, true).field(name, depth);
      ColumnValues values = new ColumnValues(field, dice.fork(), true, rows, valueBytes);
      if (!field.dataType().sql().contains("INTERVAL") && !values.hasInvalidText()) {
        return new IcebergColumn(field, values::next);
      }
    }
  }
}
