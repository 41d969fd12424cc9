package dev.sortie.arrow.internal.store;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.external.ExternalSorterTest;
import dev.sortie.arrow.internal.store.SpillFile.Extent;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpillFileTest {
  private final Random random = new Random(1);

  @Test
  void theCodecIsMostlySkippedWhileItGainsNothingAndComesBackWhenItDoes() {
    List<byte[]> blocks = new ArrayList<>(Collections.nCopies(100, noise(4000)));
    blocks.addAll(Collections.nCopies(100, new byte[4000]));
    List<Extent> extents = writeAndReadBack(blocks);
    assertTrue(extents.subList(0, 100).stream().filter(Extent::compressed).count() < 10);
    assertTrue(extents.subList(150, 200).stream().allMatch(extent -> extent.storedBytes() < 100));
  }

  @Test
  void tinyBlocksDoNotTurnTheCodecOffForTheirNeighbours() {
    List<Extent> extents = writeAndReadBack(List.of(noise(40), new byte[4000], noise(40)));
    assertEquals(List.of(false, true, false), extents.stream().map(Extent::compressed).toList());
  }

  @Test
  void aBlockThatTookAnothersPlaceIsNotReadAsIt() throws IOException {
    try (Engine engine = ExternalSorterTest.smallEngine();
        TestTask task = new TestTask(engine, 0)) {
      SpillFile file = new SpillFile(task, null, new ReusedBuffer());
      Extent lost = file.append(List.of(noise(4000)), ByteBuffer::wrap).get(0);
      Files.delete(task.files.get(0));
      file.append(List.of(noise(4000)), ByteBuffer::wrap);

      Exception error =
          assertThrows(UncheckedIOException.class, () -> file.read(lost, new byte[4000], 0));
      assertTrue(error.getMessage().contains("it holds another block"), error.getMessage());
      file.delete();
    }
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static List<Extent> writeAndReadBack(List<byte[]> blocks) {
    try (Engine engine = ExternalSorterTest.smallEngine();
        TestTask task = new TestTask(engine, 0)) {
      SpillFile file = new SpillFile(task, task.newSpillCodec().orElseThrow(), new ReusedBuffer());
      List<Extent> extents = file.append(blocks, ByteBuffer::wrap);
      for (int i = blocks.size() - 1; i >= 0; i--) {
        byte[] read = new byte[5 + blocks.get(i).length];
        file.read(extents.get(i), read, 5);
        assertArrayEquals(blocks.get(i), Arrays.copyOfRange(read, 5, read.length));
      }
      file.delete();
      return extents;
    }
  }
}
