package dev.sortie.command.internal.cases;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaseDrawTest {
  private static final List<SweepCase> DRAWS =
      IntStream.rangeClosed(1, 300).mapToObj(number -> CaseDraw.of(1, number)).toList();

  @Test
  void aDrawDependsOnItsSeedAndNumberAlone() {
    assertEquals(DRAWS.get(136), CaseDraw.of(1, 137));
    assertNotEquals(DRAWS.get(136).shape(), CaseDraw.of(2, 137).shape());
    assertEquals(300, DRAWS.stream().map(SweepCase::shape).distinct().count());
  }

  @Test
  void aFifthOfTheDrawsMustSpillWhereverTheSweepStops() {
    int spilling = 0;
    for (int count = 1; count <= DRAWS.size(); count++) {
      spilling +=
          DRAWS.get(count - 1).sizing() == SweepCase.Sizing.UNTIL_A_CPU_SECOND_AND_A_SPILL ? 1 : 0;
      assertTrue(count == 1 || 5 * spilling >= count, spilling + " of " + count);
    }
  }

  @Test
  void fewDrawsNeedANewJvm() {
    long changes =
        IntStream.range(1, DRAWS.size())
            .filter(i -> !DRAWS.get(i).executor().equals(DRAWS.get(i - 1).executor()))
            .count();
    assertTrue(changes > 10 && changes < 15, changes + " changes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          local.32.*\\d{4} B longs
          local.1\\].*order-by
          off the heap.*cluster-by
          limit \\d{5,}
          join .*of-2
          window .*cache
          window-limit .* row_number by .* of-200000
          window-limit .* by one-long-string
          window-limit .* dense_rank
          window .* range in groups
          window .* running .* in groups of 100000
          window .* whole
          window .* trailing 1000 .* in groups of an eighth
          window .* shrinking
          window .*lag
          window .*IGNORE NULLS
          one-row first
          one-row m.._by
          ranking .* after rlike
          ranking .* after from-json
          ranking .* 100 to at most 200 partitions
          118 x .* presorted
          118 x .* pairs
          collated-field-2400
          long-prefix-4096
          long-tail
          unique, costly
          unique, collated
          unique, .*throwing
          \\[struct
          \\d{4} B compressible
          \\d{4} B dictionary, parquet
          \\d{4} B long-string
          B nested
          B nested.* written
          join .* written
          written with codec zstd, partitioned
          \\d\\d to 3000 partitions
          """)
  void theDefaultSweepReaches(String shape) {
    Pattern pattern = Pattern.compile(shape);
    assertTrue(
        DRAWS.stream()
            .anyMatch(each -> pattern.matcher(each.executor() + " " + each.shape()).find()));
  }
}
