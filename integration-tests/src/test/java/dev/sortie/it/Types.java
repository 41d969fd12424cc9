package dev.sortie.it;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;

/** The types that tests draw from. */
final class Types {
  static final List<DataType> ORDERABLE =
      Stream.concat(
              parse(
                  "void, boolean, tinyint, smallint, int, bigint, float, double, decimal(1,0),"
                      + " decimal(9,2), decimal(18,18), decimal(19,0), decimal(38,10), date,"
                      + " timestamp, timestamp_ntz, interval year to month, interval month,"
                      + " interval day to second, binary, string, string collate utf8_lcase,"
                      + " string collate unicode, string collate unicode_ci_ai,"
                      + " string collate tr_ci, string collate utf8_binary_rtrim,"
                      + " string collate utf8_lcase_rtrim, string collate unicode_ci_rtrim"),
              Stream.of(new TimeType(6), new PointType()))
          .toList();
  static final List<DataType> PAYLOAD_ONLY =
      List.of(DataTypes.VariantType, DataTypes.CalendarIntervalType);

  /** Drawn more often, since they take the tuned paths. */
  private static final List<DataType> COMMON =
      parse("int, bigint, double, date, decimal(12,2), string").toList();

  private Types() {}

  static DataType random(Random random, boolean orderable, int depth) {
    int shape = random.nextInt(depth == 0 ? 7 : orderable ? 9 : 10);
    if (shape < 7) {
      List<DataType> from =
          shape < 2 ? COMMON : shape == 2 && !orderable ? PAYLOAD_ONLY : ORDERABLE;
      return from.get(random.nextInt(from.size()));
    }
    DataType inner = random(random, orderable, depth - 1);
    if (shape == 7) {
      return DataTypes.createArrayType(inner);
    }
    if (shape == 9) {
      return DataTypes.createMapType(COMMON.get(random.nextInt(COMMON.size())), inner);
    }
    StructType struct = new StructType().add("f0", inner);
    while (random.nextBoolean()) {
      struct = struct.add("f" + struct.size(), random(random, orderable, depth - 1));
    }
    return struct;
  }

  private static Stream<DataType> parse(String types) {
    return Stream.of(types.split(", ")).map(DataType::fromDDL);
  }
}
