package dev.sortie.internal.compat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.apache.spark.package$;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollationsTest {
  @ParameterizedTest
  @CsvSource({
    "INT, false",
    "STRING, false",
    "CHAR(4), false",
    "VARCHAR(4), false",
    "ARRAY<STRUCT<c: CHAR(4)>>, false",
    "STRING COLLATE UTF8_BINARY, false",
    "STRING COLLATE UTF8_BINARY_RTRIM, true",
    "STRING COLLATE UNICODE, true",
    "ARRAY<STRUCT<s: STRING COLLATE UTF8_LCASE>>, true"
  })
  void onlyACollationMakesDifferentBytesEqual(String type, boolean isCollated) {
    assumeFalse(type.contains("COLLATE") && package$.MODULE$.SPARK_VERSION().startsWith("3."));
    assertEquals(isCollated, Collations.areIn(CatalystSqlParser$.MODULE$.parseDataType(type)));
  }
}
