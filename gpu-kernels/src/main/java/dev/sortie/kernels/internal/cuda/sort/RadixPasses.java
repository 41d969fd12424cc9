package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/** The tiles of a job, and the counts and look-back state that the passes of radix.cuh share. */
final class RadixPasses {
  static final int DIGIT_BITS = 8;
  private static final int DIGIT_VALUES = 1 << DIGIT_BITS;
  private static final int TABLE_BYTES = Integer.BYTES * DIGIT_VALUES;
  private static final int TILE_BYTES = 16;
  private static final int COUNTING_BLOCKS = 3;

  /** Prefetching saves up to 5% of a short pass, and nothing of a longer one. */
  private static final int MOST_PREFETCHED_ROWS = 1 << 26;

  /** A segment's tile must be looked up first, so the gain ends sooner. */
  private static final int MOST_PREFETCHED_SEGMENT_ROWS = 1 << 25;

  private final DeviceWork work;
  private final int rows;
  private final int digits;
  private final long tileTable;
  private final int mostTiles;
  private final long header;
  private final long[] states = new long[2];
  private int launched;

  /** For one array. No pass may have smaller tiles than the given one. */
  static RadixPasses of(DeviceWork work, Kernel pass, int rows, int digits) {
    return new RadixPasses(work, rows, digits, 0, work.tiles(pass, rows), 1);
  }

  /** For segments of {@code rows} rows in all. */
  static RadixPasses ofSegments(
      DeviceWork work, Kernel pass, DeviceSegments segments, int rows, int digits) {
    int tile = work.tile(pass);
    int tiles = rows / tile + segments.count();
    long cursor = work.takeZeroed(TILE_BYTES * (tiles + 1L));
    long table = cursor + TILE_BYTES;
    work.launchOver(Kernel.PLAN_TILES, segments.count(), segments.slots().add(tile, cursor, table));
    return new RadixPasses(work, rows, digits, table, tiles, segments.count());
  }

  private RadixPasses(
      DeviceWork work, int rows, int digits, long tileTable, int mostTiles, int segments) {
    this.work = work;
    this.rows = rows;
    this.digits = digits;
    this.tileTable = tileTable;
    this.mostTiles = mostTiles;
    long countBytes = (long) TABLE_BYTES * digits * segments;
    header = work.takeZeroed(TABLE_BYTES + countBytes + (long) TABLE_BYTES * mostTiles);
    states[0] = counts() + countBytes;
    states[1] = work.take((long) TABLE_BYTES * mostTiles);
  }

  /** A zeroed word of 8 bytes, for the counting kernel's own use. The passes' tickets follow it. */
  long spareWord() {
    return header;
  }

  /** By segment, digit and value. */
  long counts() {
    return header + TABLE_BYTES;
  }

  /** Launches a kernel whose arguments are the keys, the tiles and their number, and the rest. */
  void count(Kernel kernel, KernelStruct keys, long... rest) {
    int tiles = tiles(kernel);
    work.launch(
        kernel,
        work.shares(kernel, (long) tiles * work.tile(kernel), 1, COUNTING_BLOCKS),
        keys.add(tileTable, rows, tiles).add(rest));
  }

  /**
   * Launches the next pass.
   *
   * @param route the members of RadixPass::Args before {@code ahead}
   */
  void move(Kernel pass, KernelStruct route, int digit, int shift, int bits) {
    int mostRows = tileTable == 0 ? MOST_PREFETCHED_ROWS : MOST_PREFETCHED_SEGMENT_ROWS;
    int ahead = rows <= mostRows ? work.multiprocessors() / 2 : 0;
    route
        .add(ahead, shift, (1L << bits) - 1, tileTable, rows)
        .add(counts() + (long) TABLE_BYTES * digit, (long) DIGIT_VALUES * digits)
        .add(header + Long.BYTES + (long) Integer.BYTES * launched)
        .add(states[launched % 2], states[1 - launched % 2]);
    work.launch(pass, tiles(pass), route);
    launched++;
  }

  private int tiles(Kernel kernel) {
    return tileTable != 0 ? mostTiles : work.tiles(kernel, rows);
  }
}
