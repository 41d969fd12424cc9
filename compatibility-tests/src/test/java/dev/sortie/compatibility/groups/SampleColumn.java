package dev.sortie.compatibility.groups;

import dev.sortie.compatibility.plans.Dice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns that are drawn from. Each has few values, among them some that tie but differ. */
enum SampleColumn {
  INTS("int", "0", "1", "-1", "2147483647", "-2147483648"),
  LONGS("bigint", "0", "7", "9223372036854775807", "-9223372036854775807 - 1", "id DIV 3"),
  SPARSE("smallint", "NULL", "NULL", "NULL", "NULL", "NULL", "1", "2"),
  SPREAD("int", "pmod(xxhash64(id), 97)", "id"),
  FLAGS("boolean", "true", "false"),
  DOUBLES("double", "'0.0'", "'-0.0'", "'NaN'", "'-Infinity'", "'1.5'"),
  FLOATS("float", "'0.0'", "'-0.0'", "'NaN'", "'Infinity'"),
  ZEROS("double", "'0.0'", "'-0.0'"),
  AMOUNTS("decimal(12, 2)", "0", "-1.25", "9999999999.99"),
  WIDE_AMOUNTS("decimal(38, 10)", "0", "1e-10BD", "2e-10BD", "1e27BD", "-1e27BD"),
  DAYS("date", "'1970-01-01'", "'2024-02-29'", "'1950-01-01'"),
  TIMES("timestamp", "'1970-01-01'", "'2024-02-29 01:02:03.456789'", "id DIV 5"),
  WORDS("string", "''", "'a'", "'A'", "'a '", "'b'", "'\u00e9'"),
  LINES("string", "repeat('x', 300) || id % 3", "'prefix00' || id % 7", "'prefix00'"),
  LABELS("string", "'row ' || id"),
  BYTES("binary", "X''", "X'00'", "X'0000'", "X'FF'"),
  LISTS(
      "array<double>",
      "array()",
      "array(NULL)",
      "array('0.0')",
      "array('-0.0')",
      "array('NaN', '1')"),
  PAIRS(
      "struct<x: double, y: string>",
      "struct(NULL, NULL)",
      "struct('0.0', 'a')",
      "struct('-0.0', 'a')",
      "struct('NaN', NULL)"),
  MAPS("map<string, int>", "map('a', 1)", "map('b', NULL, 'a', id)"),
  CASELESS("string COLLATE UTF8_LCASE", "'a'", "'A'", "'b'", "'B'", "''"),
  ACCENTLESS("string COLLATE UNICODE_CI_AI", "'e'", "'E'", "'\u00e9'", "'z'"),
  CASELESS_LISTS(
      "array<string COLLATE UTF8_LCASE>", "array('a')", "array('A')", "array('b', NULL)");

  private final String type;

  @SuppressWarnings("ImmutableEnumChecker") // List.of() is immutable.
  private final List<String> values;

  SampleColumn(String type, String... values) {
    this.type = type;
    this.values = List.of(values);
  }

  static List<SampleColumn> all(boolean hasCollations) {
    return Stream.of(values())
        .filter(column -> hasCollations || !column.type.contains("COLLATE"))
        .toList();
  }

  boolean hasOrder() {
    return this != MAPS;
  }

  /** Of a range's {@code id}. */
  String definition(Dice dice) {
    List<String> choices = new ArrayList<>(values);
    choices.addAll(Collections.nCopies(dice.oneOf(0, 1, 1, 3), "NULL"));
    return "array(%s)[int(pmod(xxhash64(id DIV %d, %d), %d))] %s"
        .formatted(
            choices.stream()
                .map(value -> "CAST(" + value + " AS " + type + ")")
                .collect(Collectors.joining(", ")),
            dice.oneOf(1, 1, 1, 9),
            dice.between(0, 1 << 20),
            choices.size(),
            this);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
