package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.Sortie;
import java.io.IOException;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The jar for Scala 2.13 on a Spark for 2.12, named as an extension too. */
@Tag("wrong-jar")
class WrongJarTest {
  @Test
  void oneWarningNamesTheRightJarAndQueriesRunOnSpark() throws IOException {
    SparkSession spark =
        LocalSpark.start(
            new SparkConf().set("spark.sql.extensions", "dev.sortie.SortieExtensions"));
    Dataset<Row> sorted = spark.sql("SELECT id FROM range(3) ORDER BY -id");
    assertEquals("[[2], [1], [0]]", sorted.collectAsList().toString());
    assertEquals(List.of("Sort", "Exchange"), Operators.of(sorted));
    assertTrue(Sortie.explain(sorted).contains("Use sortie_2.12.jar"));

    List<String> warnings = LocalSpark.warnings("");
    assertEquals(1, warnings.size(), warnings::toString);
    assertTrue(
        warnings.get(0).matches("Sortie leaves every query to Spark: .* Use sortie_2.12.jar.*"),
        warnings.get(0));
  }
}
