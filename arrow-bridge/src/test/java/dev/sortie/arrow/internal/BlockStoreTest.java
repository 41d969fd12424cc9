package dev.sortie.arrow.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockStoreTest {
  private static final BlockFormat FORMAT = new BlockFormat(List.of(ColumnType.INT64));

  /** The smallest spill takes eight of these. */
  private static final int BLOCK_BYTES = 256 << 10;

  private final Engine engine = SorterTest.smallEngine();
  private final TestTask task = new TestTask(engine, Long.MAX_VALUE);
  private final BlockStore store = task.store;

  @AfterEach
  void close() {
    try (engine) {
      task.close();
    }
  }

  @Test
  void theNewestBlocksSpillFirstAndBriefOnesLast() {
    List<StoredBlock> blocks = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      blocks.add(i < 16 ? store.put(noise(i), FORMAT) : store.putBriefly(noise(i), FORMAT));
    }
    store.spill(1);
    assertEquals("........dddddddd....", places(blocks));
    store.spill(1);
    assertEquals("dddddddddddddddd....", places(blocks));
    store.spill(1);
    assertEquals("dddddddddddddddddddd", places(blocks));
  }

  @Test
  void spillsShareAFileUntilItIsFullAndItGoesWithItsLastBlock() {
    List<StoredBlock> blocks = new ArrayList<>();
    for (int i = 0; i < 130; i++) {
      blocks.add(putOnDisk(i));
    }
    assertEquals(2, task.files.size());
    for (int i = 0; i < blocks.size(); i++) {
      assertEquals(i < 128, Files.exists(task.files.get(0)));
      assertArrayEquals(noise(i), store.take(blocks.get(i)));
    }
    assertFalse(Files.exists(task.files.get(1)));
  }

  @Test
  void aSpillAfterItsFileWasEmptiedGetsANewOne() {
    store.free(putOnDisk(0));
    assertArrayEquals(noise(1), store.read(putOnDisk(1)));
    assertEquals(List.of(false, true), task.files.stream().map(Files::exists).toList());
  }

  private StoredBlock putOnDisk(int seed) {
    StoredBlock block = store.put(noise(seed), FORMAT);
    store.spill(1);
    return block;
  }

  private static String places(List<StoredBlock> blocks) {
    return String.join("", blocks.stream().map(block -> block.onDisk == null ? "." : "d").toList());
  }

  private static byte[] noise(int seed) {
    byte[] bytes = new byte[BLOCK_BYTES];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
