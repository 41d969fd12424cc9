package dev.sortie.internal.shuffle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sortie.internal.Scala;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompleteBlocksTest {
  /** One map task's segments for partitions 2 and 4; it has one for 7 too. */
  private static final List<byte[]> STREAM =
      List.of(
          rows(2),
          rows(2),
          CompleteBlocks.endMark(0, 2, 4),
          rows(4),
          CompleteBlocks.endMark(0, 4, 7));

  private static byte[] rows(int partition) {
    byte[] block = CompleteBlocks.endMark(0, partition, 0);
    block[0] = 1;
    return block;
  }

  private static int count(List<byte[]> blocks, int endPartition) {
    return new CompleteBlocks(Scala.iterator(blocks), endPartition).size();
  }

  @Test
  void wholeSegmentsPassWithoutTheirMarks() {
    assertEquals(3, count(STREAM, 7));
    assertEquals(2, count(STREAM.subList(0, 3), 4));
  }

  @Test
  void aCutBetweenAnyTwoBlocksIsAnError() {
    for (int length = 1; length <= STREAM.size(); length++) {
      List<byte[]> cut = STREAM.subList(0, length);
      assertThrows(UncheckedIOException.class, () -> count(cut, 8));
    }
  }
}
