package dev.sortie.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.variant.VariantExpressionEvalUtils;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** Random values of any type, in Spark's internal form, rich in nulls, duplicates and extremes. */
final class RandomData {
  private static final long NANOS_PER_DAY = 86_400_000_000_000L;
  private static final List<String> LETTERS =
      List.of(
          "a", "A", "b", "B", "z", " ", "\0", "é", "e\u0301", "É", "ß", "ss", "İ", "ı", "Σ", "ς",
          "｡", "😀");
  private static final List<Double> SPECIAL_DOUBLES =
      List.of(
          0.0,
          -0.0,
          Double.NaN,
          Double.longBitsToDouble(0xfff8000000000000L),
          Double.longBitsToDouble(0x7ffc000000000001L),
          Double.POSITIVE_INFINITY,
          Double.NEGATIVE_INFINITY,
          Double.MIN_VALUE,
          -Double.MIN_VALUE,
          Double.MAX_VALUE,
          (double) Float.MIN_VALUE,
          (double) -Float.MAX_VALUE);

  private final Random random;

  RandomData(Random random) {
    this.random = random;
  }

  List<InternalRow> rows(StructType schema, int count) {
    Supplier<Object> rows = values(schema);
    return Stream.generate(rows).limit(count).map(InternalRow.class::cast).toList();
  }

  /** A column with its own share of nulls, and its own number of distinct values. */
  private Supplier<Object> column(DataType type, boolean nullable) {
    double nullRate = nullable ? pick(List.of(0.0, 0.0, 0.02, 0.1, 0.3, 0.3, 0.9, 1.0)) : 0;
    int distinct = pick(List.of(1, 2, 3, 8, 8, 50, Integer.MAX_VALUE, Integer.MAX_VALUE));
    Supplier<Object> fresh = values(type);
    List<Object> seen = new ArrayList<>();
    return () -> {
      if (random.nextDouble() < nullRate) {
        return null;
      }
      if (random.nextInt(distinct) < seen.size()) {
        return pick(seen);
      }
      seen.add(fresh.get());
      return seen.get(seen.size() - 1);
    };
  }

  private Supplier<Object> values(DataType type) {
    if (type instanceof UserDefinedType<?> userType) {
      return values(userType.sqlType());
    } else if (type instanceof StructType struct) {
      List<Supplier<Object>> fields =
          Stream.of(struct.fields())
              .map(field -> column(field.dataType(), field.nullable()))
              .toList();
      return () -> new GenericInternalRow(fields.stream().map(Supplier::get).toArray());
    } else if (type instanceof ArrayType array) {
      Supplier<Object> elements = column(array.elementType(), array.containsNull());
      return () -> array(elements, length());
    } else if (type instanceof MapType map) {
      Supplier<Object> keys = values(map.keyType());
      Supplier<Object> values = column(map.valueType(), map.valueContainsNull());
      return () -> {
        int size = length();
        return new ArrayBasedMapData(array(keys, size), array(values, size));
      };
    } else if (type instanceof DecimalType decimal) {
      return decimals(decimal);
    } else if (type instanceof StringType text) {
      Supplier<byte[]> bytes = bytes(text.collationId() == 0 && random.nextBoolean());
      return () -> UTF8String.fromBytes(bytes.get());
    }
    return scalars(type.typeName().replaceAll("\\(.*", ""));
  }

  private Supplier<Object> scalars(String type) {
    Supplier<Long> longs = integers(Long.SIZE);
    Supplier<Long> ints = integers(Integer.SIZE);
    Supplier<Long> shorts = integers(Short.SIZE);
    Supplier<Long> bytes = integers(Byte.SIZE);
    return switch (type) {
      case "void" -> () -> null;
      case "boolean" -> random::nextBoolean;
      case "byte" -> () -> bytes.get().byteValue();
      case "short" -> () -> shorts.get().shortValue();
      case "integer", "date", "interval year to month", "interval month" ->
          () -> ints.get().intValue();
      case "long", "timestamp", "timestamp_ntz", "interval day to second" -> longs::get;
      case "time" -> () -> Math.floorMod(longs.get(), NANOS_PER_DAY / 1000) * 1000;
      case "float" -> () -> (float) floatingPoint(Float.intBitsToFloat(ints.get().intValue()));
      case "double" -> () -> floatingPoint(Double.longBitsToDouble(longs.get()));
      case "binary" -> bytes(true)::get;
      case "interval" ->
          () -> new CalendarInterval(ints.get().intValue(), ints.get().intValue(), longs.get());
      case "variant" ->
          () ->
              VariantExpressionEvalUtils.parseJson(
                  UTF8String.fromString(
                      pick(List.of("null", "%d", "{\"k%d\":[1,\"x\"]}")).formatted(ints.get())),
                  false,
                  true);
      default -> throw new IllegalArgumentException(type);
    };
  }

  /** Signed values that span a random number of bits around a random centre, or reach the ends. */
  private Supplier<Long> integers(int bits) {
    long min = Long.MIN_VALUE >> (Long.SIZE - bits);
    List<Long> extremes = List.of(min, min + 1, -1L, 0L, 1L, ~min - 1, ~min);
    double extremeRate = pick(List.of(0.0, 0.0, 0.2));
    int liveBits = random.nextBoolean() ? bits : 1 + random.nextInt(bits);
    long centre = random.nextBoolean() ? 0 : random.nextLong();
    return () ->
        random.nextDouble() < extremeRate
            ? pick(extremes)
            : centre + (random.nextLong() >> (Long.SIZE - liveBits));
  }

  private double floatingPoint(double ordinary) {
    return random.nextInt(3) == 0 ? pick(SPECIAL_DOUBLES) : ordinary;
  }

  private Supplier<Object> decimals(DecimalType type) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger centre = random.nextBoolean() ? BigInteger.ZERO : new BigInteger(128, random);
    int liveBits = 1 + random.nextInt(limit.bitLength());
    return () -> {
      BigInteger digits =
          random.nextInt(20) == 0
              ? limit.subtract(BigInteger.ONE)
              : centre.add(new BigInteger(liveBits, random)).mod(limit);
      BigDecimal value =
          new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
      return Decimal.apply(value, type.precision(), type.scale());
    };
  }

  /** Byte strings that mostly share a prefix, whose length may end at or beside a word's end. */
  private Supplier<byte[]> bytes(boolean anyBytes) {
    String prefix = "p".repeat(pick(List.of(0, 0, 0, 3, 7, 8, 9, 16, 33, 300)));
    return () -> {
      StringBuilder text = new StringBuilder(random.nextInt(10) == 0 ? "" : prefix);
      IntStream.range(0, length()).forEach(i -> text.append(pick(LETTERS)));
      byte[] valid = text.toString().getBytes(UTF_8);
      byte[] bytes = Arrays.copyOf(valid, valid.length + (anyBytes ? random.nextInt(3) : 0));
      for (int i = valid.length; i < bytes.length; i++) {
        bytes[i] = pick(List.of(0, 1, 0x7f, 0x80, 0xfe, 0xff)).byteValue();
      }
      return bytes;
    };
  }

  private int length() {
    return random.nextInt(30) == 0 ? random.nextInt(12) : random.nextInt(4);
  }

  private static GenericArrayData array(Supplier<Object> elements, int length) {
    return new GenericArrayData(Stream.generate(elements).limit(length).toArray());
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
