package dev.sortie.arrow.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.parquet.PageSummary;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LongBoundsTest {
  private static final int KEPT = 20;

  /** The first and last characters of each length in UTF-8, and those beside the surrogates. */
  private static final int[] EDGES = {
    0, 'a', 0x7E, 0x7F, 0x80, 0x7FF, 0x800, 0xD7FE, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x10FFFF
  };

  private final Random random = new Random(3);

  @Test
  void binariesStayBoundedAndValid() {
    for (int draw = 0; draw < 2000; draw++) {
      StringBuilder binary = new StringBuilder();
      random
          .ints(random.nextInt(30), 0, EDGES.length)
          .forEach(i -> binary.appendCodePoint(EDGES[i]));
      PageSummary page = assertBounds(binary.toString().getBytes(UTF_8));
      assertArrayEquals(page.min(), new String(page.min(), UTF_8).getBytes(UTF_8));
      assertArrayEquals(page.max(), new String(page.max(), UTF_8).getBytes(UTF_8));
    }
  }

  @Test
  void binariesGetShortBounds() {
    byte[] value = new byte[1000];
    for (int draw = 0; draw < 2000; draw++) {
      random.nextBytes(value);
      // Some high starts are kept whole.
      value[0] &= (byte) 0xFE;
      value[1] &= 0x7F;
      PageSummary page = assertBounds(value);
      assertTrue(page.min().length + page.max().length < 200);
    }
  }

  @Test
  void aBinaryWhoseStartCannotBeRaisedStaysWhole() {
    for (int first : new int[] {0x7F, 0x7FF, 0xFFFF, 0xFFFFF, 0x10FFFF}) {
      byte[] binary = (Character.toString(first) + "a".repeat(100)).getBytes(UTF_8);
      assertArrayEquals(binary, assertBounds(binary).max());
    }
  }

  @Test
  void aValueThatCannotBeRaisedStaysWhole() {
    byte[] highest = new byte[100];
    Arrays.fill(highest, (byte) 0xFF);
    assertArrayEquals(highest, assertBounds(highest).max());
  }

  private static PageSummary assertBounds(byte[] value) {
    long[] one = {1};
    PageSummary page =
        LongBounds.shorten(new PageSummary(one, one, value.length, value, value), KEPT);
    assertTrue(Arrays.compareUnsigned(page.min(), value) <= 0);
    assertTrue(Arrays.compareUnsigned(page.max(), value) >= 0);
    int kept = Math.min(KEPT, value.length);
    assertTrue(Arrays.equals(value, 0, kept, page.min(), 0, kept));
    assertTrue(Arrays.equals(value, 0, kept, page.max(), 0, kept));
    return page;
  }
}
