package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.Sortie;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.Opcodes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

/** A Spark whose exchanges have one more abstract method, as a vendor's might. */
@Tag("altered-spark")
class AlteredSparkTest {
  @Test
  void theSortIsKeptAndTheRestIsLeftToSpark() throws Exception {
    try (InputStream in = ShuffleOrigin.class.getResourceAsStream("ShuffleExchangeLike.class")) {
      ClassWriter altered = new ClassWriter(0);
      new ClassReader(in).accept(altered, 0);
      altered.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_ABSTRACT, "vendors", "()V", null, null);
      MethodHandles.privateLookupIn(ShuffleOrigin.class, MethodHandles.lookup())
          .defineClass(altered.toByteArray());
    }
    SparkSession spark = LocalSpark.start(new SparkConf());

    Dataset<Row> sorted = spark.sql("SELECT id FROM range(3) ORDER BY -id");
    assertEquals("[[2], [1], [0]]", sorted.collectAsList().toString());
    assertEquals(List.of(Operators.SORT, "Exchange"), Operators.of(sorted));
    List<String> lines = Sortie.explain(sorted).lines().toList();
    assertEquals("Sort by -id ASC NULLS FIRST: taken by Sortie", lines.get(0));
    assertTrue(lines.get(1).matches("Range exchange .*: left to Spark, .*vendors.*"), lines.get(1));

    var pairs =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelizePairs(
                List.of(new Tuple2<>(new byte[] {-1}, "last"), new Tuple2<>(new byte[1], "first")));
    assertEquals(
        List.of("first", "last"), Sortie.sortByKey(pairs, byte[].class).values().collect());

    List<String> warnings = LocalSpark.warnings("vendors");
    assertEquals(1, warnings.size(), warnings::toString);
    assertTrue(warnings.get(0).startsWith("Sortie takes sorts, but leaves exchanges"));
  }
}
