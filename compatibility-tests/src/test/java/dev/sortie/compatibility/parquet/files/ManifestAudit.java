package dev.sortie.compatibility.parquet.files;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.Row;

/** Holds the entry that an Iceberg manifest has for a data file to that file's decoded values. */
public final class ManifestAudit {
  /** Iceberg's own columns, such as a row's id, have ids from here up. */
  public static final int FIRST_RESERVED_ID = Integer.MAX_VALUE - 200;

  /** An upper bound of text that could not be raised, and so is left out. */
  private static final String UNBOUNDED = "~";

  private static final Pattern TRUNCATE = Pattern.compile("truncate\\((\\d+)\\)");

  private final ParquetFile file;
  private final Row entry;
  private final boolean countsNullStructs;

  /**
   * What entries say of a column. A figure that they leave out is null.
   *
   * @param lower in a form whose natural order is the column's
   */
  public record ColumnMetrics(Long values, Long nulls, Long nans, Object lower, Object upper) {
    public ColumnMetrics merge(ColumnMetrics other) {
      return new ColumnMetrics(
          either(values, other.values, Long::sum),
          either(nulls, other.nulls, Long::sum),
          either(nans, other.nans, Long::sum),
          either(lower, other.lower, BinaryOperator.minBy(ManifestAudit::compare)),
          either(upper, other.upper, BinaryOperator.maxBy(ManifestAudit::compare)));
    }

    private static <T> T either(T a, T b, BinaryOperator<T> both) {
      return a == null ? b : b == null ? a : both.apply(a, b);
    }
  }

  private ManifestAudit(ParquetFile file, Row entry, boolean countsNullStructs) {
    this.file = file;
    this.entry = entry;
    this.countsNullStructs = countsNullStructs;
  }

  /**
   * Returns the metrics by field id.
   *
   * @param entry a row of the table's list of files
   * @param modes the metrics mode of each column, by the name of its top field
   * @param countsNullStructs false for the writer of Iceberg 1.11, which leaves a float out of its
   *     counts if its struct is null. The result has the right counts even so.
   */
  public static Map<Integer, ColumnMetrics> check(
      ParquetFile file, Row entry, Function<String, String> modes, boolean countsNullStructs)
      throws IOException {
    assertEquals(file.rows(), entry.<Long>getAs("record_count"), "rows");
    assertEquals(file.size(), entry.<Long>getAs("file_size_in_bytes"), "bytes");
    assertEquals(
        file.footer.row_groups.stream()
            .map(group -> start(group.columns.get(0).meta_data))
            .toList(),
        entry.getList(entry.fieldIndex("split_offsets")),
        "split offsets");
    ManifestAudit audit = new ManifestAudit(file, entry, countsNullStructs);
    Map<Integer, ColumnMetrics> all = new TreeMap<>();
    for (int i = 0; i < file.columns.size(); i++) {
      ColumnDescriptor column = file.columns.get(i);
      int id = column.getPrimitiveType().getId().intValue();
      try {
        all.put(id, audit.checkColumn(id, file.chunks(i), modes.apply(column.getPath()[0])));
      } catch (AssertionError failure) {
        throw new AssertionError(column + ": " + failure.getMessage(), failure);
      }
    }
    return all;
  }

  /** The values of the first column, which tell one file's rows from another's. */
  public static List<Object> firstColumn(ParquetFile file) throws IOException {
    return values(file.chunks(0));
  }

  private static long start(ColumnMetaData chunk) {
    return chunk.dictionary_page_offset > 0 ? chunk.dictionary_page_offset : chunk.data_page_offset;
  }

  private static List<Object> values(List<Chunk> chunks) {
    return chunks.stream()
        .flatMap(chunk -> chunk.pages.stream())
        .flatMap(page -> page.values().stream())
        .toList();
  }

  private Object figure(String name, int id) {
    int field = entry.fieldIndex(name);
    return entry.isNullAt(field) ? null : entry.getJavaMap(field).get(id);
  }

  private ColumnMetrics checkColumn(int id, List<Chunk> chunks, String mode) {
    Chunk first = chunks.get(0);
    Long bytes = chunks.stream().mapToLong(chunk -> chunk.metadata.total_compressed_size).sum();
    assertEquals(mode.equals("none") ? null : bytes, figure("column_sizes", id), "size");
    var found =
        new ColumnMetrics(
            (Long) figure("value_counts", id),
            (Long) figure("null_value_counts", id),
            (Long) figure("nan_value_counts", id),
            decode(first, (byte[]) figure("lower_bounds", id)),
            decode(first, (byte[]) figure("upper_bounds", id)));
    if (mode.equals("none") || first.column.getMaxRepetitionLevel() > 0) {
      assertEquals(new ColumnMetrics(null, null, null, null, null), found);
      return found;
    }
    List<Object> values = values(chunks).stream().map(value -> comparable(first, value)).toList();
    List<Object> numbers = values.stream().filter(value -> !value.equals(Double.NaN)).toList();
    PrimitiveTypeName type = first.column.getPrimitiveType().getPrimitiveTypeName();
    boolean isFloat = type == PrimitiveTypeName.FLOAT || type == PrimitiveTypeName.DOUBLE;
    boolean hasBounds = !mode.equals("counts") && !numbers.isEmpty();
    Object least = hasBounds ? Collections.min(numbers, ManifestAudit::compare) : null;
    Object greatest = hasBounds ? Collections.max(numbers, ManifestAudit::compare) : null;
    Matcher truncate = TRUNCATE.matcher(mode);
    if (hasBounds && type == PrimitiveTypeName.BINARY && truncate.matches()) {
      int length = Integer.parseInt(truncate.group(1));
      least = start(first, (String) least, length);
      greatest = checkUpper(first, (String) greatest, (String) found.upper, length);
    }
    long missing =
        isFloat && !countsNullStructs && found.values != null ? file.rows() - found.values : 0;
    var expected =
        new ColumnMetrics(
            file.rows(),
            file.rows() - values.size(),
            isFloat ? (Long) (long) (values.size() - numbers.size()) : null,
            least,
            greatest);
    assertEquals(
        new ColumnMetrics(
            expected.values - missing,
            expected.nulls - missing,
            expected.nans,
            least,
            UNBOUNDED.equals(greatest) ? null : greatest),
        found);
    return expected;
  }

  /** A shortened bound is above the value, and is its start with the last unit raised. */
  private static String checkUpper(Chunk column, String greatest, String bound, int length) {
    if (start(column, greatest, length).equals(greatest)) {
      return greatest;
    }
    if (bound == null) {
      assertTrue(start(column, greatest, length).matches("(ff|f48fbfbf)+"), "no upper bound");
      return UNBOUNDED;
    }
    assertTrue(bound.compareTo(greatest) > 0, "a value is above the bound");
    int units = 1;
    while (!start(column, bound, units).equals(bound)) {
      units++;
    }
    assertTrue(units <= length, "the upper bound is too long");
    assertEquals(start(column, greatest, units - 1), start(column, bound, units - 1), "its start");
    return bound;
  }

  /** So many characters of a string, or bytes of a binary. */
  private static String start(Chunk column, String hex, int units) {
    boolean isText = column.column.getPrimitiveType().getLogicalTypeAnnotation() != null;
    int end = 0;
    for (int unit = 0; unit < units && end < hex.length(); unit++) {
      do {
        end += 2;
      } while (isText && end < hex.length() && "89ab".indexOf(hex.charAt(end)) >= 0);
    }
    return hex.substring(0, end);
  }

  private static Object decode(Chunk column, byte[] bound) {
    if (bound == null) {
      return null;
    }
    return column.column.getPrimitiveType().getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation
        ? new BigInteger(bound)
        : comparable(column, column.bound(ByteBuffer.wrap(bound)));
  }

  private static Object comparable(Chunk column, Object value) {
    if (value instanceof Binary bytes) {
      return column.column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY
          ? HexFormat.of().formatHex(bytes.getBytes())
          : new BigInteger(bytes.getBytes());
    }
    if (value instanceof Float || value instanceof Double) {
      return ((Number) value).doubleValue();
    }
    return value instanceof Number whole ? BigInteger.valueOf(whole.longValue()) : value;
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object a, Object b) {
    return ((Comparable<Object>) a).compareTo(b);
  }
}
