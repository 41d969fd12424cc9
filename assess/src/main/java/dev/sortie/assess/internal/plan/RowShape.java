package dev.sortie.assess.internal.plan;

import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * The size of a node's rows, as far as a log tells it.
 *
 * @param nestedValues the values within its structs, arrays and maps
 */
record RowShape(double columns, double nestedValues, double bytes) {
  private static final int TYPICAL_STRING_BYTES = 24;
  private static final int TYPICAL_ELEMENTS = 3;
  private static final int NARROW_COLUMNS = 20;

  /** For a column whose type is not known. */
  private static final int TYPICAL_COLUMN_BYTES = 16;

  static RowShape ofColumns(int columns) {
    return new RowShape(columns, 0, Long.BYTES + (double) TYPICAL_COLUMN_BYTES * columns);
  }

  static RowShape ofSchema(String schema) {
    List<String> fields = PlanText.fields(schema);
    double nested = 0;
    double strings = 0;
    for (String field : fields) {
      int repeats = field.contains("array<") || field.contains("map<") ? TYPICAL_ELEMENTS : 1;
      strings +=
          repeats
              * (StringUtils.countMatches(field, "string")
                  + StringUtils.countMatches(field, "binary"));
      if (field.contains("<")) {
        nested += repeats * (1 + StringUtils.countMatches(field, ','));
      }
    }
    return new RowShape(
        fields.size(),
        nested,
        Long.BYTES * (1 + fields.size() + nested) + TYPICAL_STRING_BYTES * strings);
  }

  double wideColumns() {
    return Math.max(0, columns - NARROW_COLUMNS);
  }

  double values() {
    return columns + nestedValues;
  }

  RowShape withColumns(double count) {
    return count >= columns
        ? new RowShape(count, nestedValues, bytes + TYPICAL_COLUMN_BYTES * (count - columns))
        : new RowShape(count, nestedValues * count / columns, bytes * count / columns);
  }

  RowShape withBytes(double measured) {
    return new RowShape(columns, nestedValues, measured);
  }

  RowShape beside(RowShape other) {
    return new RowShape(
        columns + other.columns, nestedValues + other.nestedValues, bytes + other.bytes);
  }
}
