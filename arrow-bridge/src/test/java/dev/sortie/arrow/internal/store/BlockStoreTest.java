package dev.sortie.arrow.internal.store;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.external.ExternalSorterTest;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.block.Block;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockStoreTest {

  /** The smallest spill takes eight of these. */
  private static final int BLOCK_BYTES = 256 << 10;

  private static final int SMALL_BYTES = 4 << 10;

  private final Engine engine = ExternalSorterTest.smallEngine();
  private final TestTask task = new TestTask(engine, Long.MAX_VALUE);
  private final BlockStore store = task.store;

  @AfterEach
  void close() {
    try (engine) {
      task.close();
    }
  }

  @Test
  void theNewestBlocksSpillFirstAndARunsInputLast() {
    List<StoredBlock> blocks = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      blocks.add(i < 16 ? put(store, noise(i)) : putRunInput(store, noise(i)));
    }
    store.spiller.spill(1);
    assertEquals("........dddddddd....", places(blocks));
    store.spiller.spill(1);
    assertEquals("dddddddddddddddd....", places(blocks));
    store.spiller.spill(1);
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
      assertArrayEquals(noise(i), take(blocks.get(i)));
    }
    assertFalse(Files.exists(task.files.get(1)));
  }

  @Test
  void aSpillAfterItsFileWasEmptiedGetsANewOne() {
    store.free(putOnDisk(0));
    assertArrayEquals(noise(1), read(putOnDisk(1)));
    assertEquals(List.of(false, true), task.files.stream().map(Files::exists).toList());
  }

  @Test
  void blocksKeepTheirBytesWhilePagesAreCompactedSpilledAndReused() {
    Random random = new Random(1);
    List<StoredBlock> blocks = new ArrayList<>();
    List<byte[]> expected = new ArrayList<>();
    for (int step = 0; step < 20_000; step++) {
      if (random.nextInt(2000) == 0) {
        store.spiller.spill(1);
      } else if (blocks.size() > random.nextInt(1000)) {
        int any = random.nextInt(blocks.size());
        assertArrayEquals(expected.remove(any), take(blocks.remove(any)));
      } else {
        byte[] bytes = noise(step, 24 + random.nextInt(1 << (5 + random.nextInt(12))));
        expected.add(bytes.clone());
        blocks.add(step % 3 == 0 ? putRunInput(store, bytes) : put(store, bytes));
      }
    }
    assertTrue(task.statistics.spilledBytes > 0);
    assertArrayEquals(expected.toArray(), blocks.stream().map(this::take).toArray());
  }

  @Test
  void onlyTheFirstBlocksStayInTheirOwnArrays() {
    List<StoredBlock> blocks = putSmall(1000);
    long loose = blocks.stream().filter(block -> !block.page.shared).count();
    assertEquals(TestTask.PAGES.looseBytes / SMALL_BYTES, loose);
  }

  @Test
  void gapsInPagesAreFilledBeforeMoreHeapIsTaken() {
    List<StoredBlock> blocks = putSmall(4000);
    long peak = task.statistics.peakHeapBytes;
    IntStream.range(0, 2000).forEach(i -> store.free(blocks.get(2 * i)));
    putSmall(1900);
    assertEquals(peak, task.statistics.peakHeapBytes);
  }

  @Test
  void aPinnedBlockNeitherSpillsNorMovesEvenOnceFreed() {
    List<StoredBlock> blocks = putSmall(100);
    List<ByteBuffer> pinned = new ArrayList<>();
    try (PinnedBlocks pins = new PinnedBlocks(store)) {
      pins.add(
          blocks.get(50), (array, start) -> pinned.add(ByteBuffer.wrap(array, start, SMALL_BYTES)));
      store.spiller.spill(Long.MAX_VALUE);
      assertEquals("d.d", places(List.of(blocks.get(0), blocks.get(50), blocks.get(99))));
      blocks.forEach(store::free);
      IntStream.range(100, 400).forEach(seed -> put(store, noise(seed, SMALL_BYTES)));
      assertEquals(ByteBuffer.wrap(noise(50, SMALL_BYTES)), pinned.get(0));
    }
  }

  @Test
  void aRunsInputSpillsOnlyForAnotherConsumer() {
    try (TestTask poor = new TestTask(engine, 0)) {
      List<StoredBlock> blocks =
          IntStream.range(0, 8).mapToObj(i -> putRunInput(poor.store, noise(i))).toList();
      assertEquals("........", places(blocks));
      assertTrue(poor.store.isShort());
      poor.store.spiller.spill(Long.MAX_VALUE);
      assertEquals("dddddddd", places(blocks));
    }
  }

  @Test
  void aStoreThatItsRunInputFillsSpillsManyBlocksAtOnce() {
    try (TestTask poor = new TestTask(engine, 0)) {
      IntStream.range(0, 8).forEach(i -> putRunInput(poor.store, noise(i)));
      List<StoredBlock> blocks = new ArrayList<>();
      while (poor.statistics.spilledBytes == 0) {
        blocks.add(put(poor.store, noise(0, SMALL_BYTES)));
      }
      assertTrue(blocks.size() > 100 && blocks.size() < 300, blocks.size() + " blocks");
      assertEquals("d".repeat(blocks.size()), places(blocks));
    }
  }

  @Test
  void blocksFillTheOffHeapPoolFirstAndLeaveItNewestFirst() {
    try (TestTask both = new TestTask(engine, Long.MAX_VALUE, 12L * BLOCK_BYTES + 4096)) {
      List<StoredBlock> blocks =
          IntStream.range(0, 14).mapToObj(i -> put(both.store, noise(i))).toList();
      assertEquals("oooooooooooo..", places(blocks));
      assertEquals(".", places(List.of(putRunInput(both.store, noise(0)))));
      List<ByteBuffer> pinned = new ArrayList<>();
      try (PinnedBlocks pins = new PinnedBlocks(both.store)) {
        pins.add(
            blocks.get(11),
            (array, start) -> pinned.add(ByteBuffer.wrap(array, start, BLOCK_BYTES)));
        assertTrue(both.store.spillOffHeap(1) >= 8 * BLOCK_BYTES);
        assertEquals(ByteBuffer.wrap(noise(11)), pinned.get(0));
      }
      assertEquals("oooodddddddd..", places(blocks));
      for (int i = 0; i < blocks.size(); i++) {
        byte[] expected = noise(i);
        both.store.read(
            blocks.get(i),
            (array, start) ->
                assertArrayEquals(expected, Arrays.copyOfRange(array, start, start + BLOCK_BYTES)));
      }
    }
  }

  @Test
  void spilledBlocksStillCountAgainstTheHeap() {
    IntStream.range(0, 50_000).forEach(i -> put(store, new byte[24]));
    store.spiller.spill(Long.MAX_VALUE);
    assertTrue(task.heap.used > 50_000 * 100, "counted " + task.heap.used);
  }

  @Test
  void anEmptyPageIsGivenUpBeforeAnyBlockSpills() {
    try (BlockStore paged = new BlockStore(new PagePool(4 << 20, 0), task, task.statistics)) {
      StoredBlock lasting = put(paged, noise(0));
      paged.free(putRunInput(paged, noise(1)));
      assertTrue(paged.spiller.spill(1) >= 4 << 20);
      assertEquals(".", places(List.of(lasting)));
    }
  }

  @Test
  void aPageFillsOneRegionOfAnyHeapAndHoldsFourBlocks() {
    Map.of(512L, 1, 2048L, 1, 3072L, 2, 10_240L, 8, 200_000L, 32)
        .forEach(
            (heapMib, regionMib) -> {
              int pageBytes = PagePool.forHeap(heapMib << 20).pageBytes;
              assertEquals(regionMib, (pageBytes >> 20) + 1);
              assertTrue(pageBytes > 4 * Block.MAX_ROW_BYTES);
            });
  }

  private List<StoredBlock> putSmall(int count) {
    return IntStream.range(0, count).mapToObj(i -> put(store, noise(i, SMALL_BYTES))).toList();
  }

  private StoredBlock putOnDisk(int seed) {
    StoredBlock block = put(store, noise(seed));
    store.spiller.spill(1);
    return block;
  }

  private static String places(List<StoredBlock> blocks) {
    return String.join(
        "",
        blocks.stream()
            .map(block -> block.onDisk != null ? "d" : block.offHeap != null ? "o" : ".")
            .toList());
  }

  private static byte[] noise(int seed) {
    return noise(seed, BLOCK_BYTES);
  }

  private static byte[] noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  @Test
  void aPageIsNotReusedWhileAnotherThreadReadsIt() throws InterruptedException {
    byte[] contents = Arrays.copyOf(noise(1), SMALL_BYTES);
    StoredBlock block = put(store, contents.clone());
    while (!block.page.shared) {
      block = put(store, contents.clone());
    }
    byte[] page = block.page.bytes;

    Thread spiller =
        new Thread(
            () -> {
              store.spiller.spill(Long.MAX_VALUE / 2);
              // As the page's next owner would.
              Arrays.fill(page, (byte) 0);
            });
    byte[] readMeanwhile = new byte[SMALL_BYTES];
    store.read(
        block,
        (array, start) -> {
          spiller.start();
          while (spiller.isAlive() && spiller.getState() != Thread.State.BLOCKED) {
            Thread.onSpinWait();
          }
          System.arraycopy(array, start, readMeanwhile, 0, SMALL_BYTES);
        });
    spiller.join();

    assertArrayEquals(contents, readMeanwhile);
    assertArrayEquals(contents, take(block));
  }

  @Test
  void aClosedStoreTakesAndGivesNothing() {
    StoredBlock block = put(store, noise(0));
    store.close();
    assertThrows(IllegalStateException.class, () -> put(store, noise(1)));
    assertThrows(IllegalStateException.class, () -> read(block));
  }

  private static StoredBlock put(BlockStore into, byte[] bytes) {
    return into.put(new StoredBlock(bytes.length, 0, 0, 0), BlockStore.copyOf(bytes, bytes.length));
  }

  private static StoredBlock putRunInput(BlockStore into, byte[] bytes) {
    return into.putRunInput(
        new StoredBlock(bytes.length, 0, 0, 0), BlockStore.copyOf(bytes, bytes.length));
  }

  private byte[] read(StoredBlock block) {
    byte[] bytes = new byte[block.length];
    store.read(block, (array, start) -> System.arraycopy(array, start, bytes, 0, bytes.length));
    return bytes;
  }

  private byte[] take(StoredBlock block) {
    byte[] bytes = read(block);
    store.free(block);
    return bytes;
  }
}
