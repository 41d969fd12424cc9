package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.RowSlice;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gathers whole pages' rows for a GPU, while it works on the ones before. The CPU takes the rows up
 * to the next page's end where a call would not pay or would harm the file, and all after a fault.
 */
final class GpuFeed implements EncoderFeed {
  /** Asking for room costs little once in so many rows. */
  private static final int FEWEST_STEP_ROWS = 1024;

  /** Headers and indexes add under 1% to pages of this size. */
  private static final long SMALLEST_PAGE_BYTES = 8 << 10;

  /** Beside values of this size, it matters little which columns have a dictionary. */
  private static final long LARGE_VALUE_BYTES = 256;

  /** One of a GPU's threads walks a whole inner array, so with longer ones the CPU is quicker. */
  private static final int MOST_NESTED_ROW_BYTES = 64 << 10;

  private final PageLayout layout;
  private final CpuFeed cpu;
  private final PageCalls calls;
  private final PageSizeForecast forecast;
  private final boolean isGpuRequired;
  private final Runnable giveBack;
  private final int pageRows;
  private final int columns;
  private final int mostRowBytes;

  /** A call should have a multiple of so many rows. */
  private final long stepRows;

  private @Nullable RowGroup group;
  private long groupHeldBytes;
  private long groupRows;

  /** Of this row group's rows: those of the pending call, and those before them. */
  private long sentBytes;

  private long encodedBytes;

  private Scratch room;
  private int[] offsets = new int[1];
  private int count;
  private int bytes;
  private long stepEnd;

  private boolean isOnCpu;
  private long cpuRowsLeft;

  GpuFeed(
      PageLayout layout,
      CpuFeed cpu,
      PageCalls calls,
      PageSizeForecast forecast,
      boolean isGpuRequired,
      Runnable giveBack) {
    this.layout = layout;
    this.cpu = cpu;
    this.calls = calls;
    this.forecast = forecast;
    this.isGpuRequired = isGpuRequired;
    this.giveBack = giveBack;
    pageRows = layout.pageRows();
    columns = Math.max(1, layout.columns().size());
    boolean hasInnerArrays = layout.columns().stream().anyMatch(leaf -> leaf.maxRepetition() > 1);
    mostRowBytes = hasInnerArrays && !isGpuRequired ? MOST_NESTED_ROW_BYTES : Integer.MAX_VALUE;
    stepRows = (FEWEST_STEP_ROWS + pageRows - 1L) / pageRows * pageRows;
    room = calls.freeRoom();
  }

  @Override
  public void start(RowGroup next) {
    group = next;
    cpu.start(next);
    groupHeldBytes = 0;
    groupRows = 0;
    encodedBytes = 0;
    isOnCpu = false;
    startCall();
  }

  private RowGroup group() {
    return Objects.requireNonNull(group);
  }

  private void startCall() {
    room = calls.freeRoom();
    count = 0;
    bytes = 0;
    stepEnd = stepRows;
  }

  /** The offsets follow the rows. */
  private static long callBytes(long rows, long rowBytes) {
    return (rowBytes + RowSlice.PADDING + 4 * (rows + 1) + 7) & -8;
  }

  private boolean fits(int rowBytes) {
    return rowBytes <= mostRowBytes && callBytes(count + 1L, bytes + 7L + rowBytes) <= room.bytes();
  }

  @Override
  public boolean hasRoom(int rowBytes) {
    return isOnCpu ? cpuRowsLeft > 0 && cpu.hasRoom(rowBytes) : count < stepEnd && fits(rowBytes);
  }

  @Override
  public long append(int rowBytes) {
    groupRows++;
    if (!isOnCpu && !fits(rowBytes)) {
      settle();
      room = calls.freeRoom();
      if (!fits(rowBytes)) {
        turnToCpu(pageRows);
      }
    }
    if (isOnCpu) {
      cpuRowsLeft--;
      encodedBytes += rowBytes;
      return cpu.append(rowBytes);
    }
    if (++count == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * count + FEWEST_STEP_ROWS);
    }
    long address = room.address() + bytes;
    bytes += (rowBytes + 7) & -8;
    offsets[count] = bytes;
    return address;
  }

  @Override
  public void advance(int rowBytes) {
    if (!isOnCpu && count > 0 && !hasRoom(rowBytes)) {
      if (fits(rowBytes) && bytes < GpuWorkspace.AMPLE_CALL_BYTES && holdsAnotherStep()) {
        stepEnd += stepRows;
      } else {
        send(/* endsRowGroup= */ false);
      }
    }
    if (isOnCpu) {
      cpu.advance(rowBytes);
      if (cpuRowsLeft == 0) {
        cpu.endPages();
        isOnCpu = false;
        learn();
      }
    }
  }

  /** It must leave as much for the call after it. */
  private boolean holdsAnotherStep() {
    long expected = withMargin(callBytes(count, bytes)) / count * (count + stepRows);
    return expected <= Math.min(room.bytes(), calls.halfRoom());
  }

  private static long withMargin(long callBytes) {
    return callBytes + callBytes / 16;
  }

  private void send(boolean endsRowGroup) {
    long callBytes = callBytes(count, bytes);
    RowSlice rows = gathered();
    settle();
    boolean endsPages = endsRowGroup || count % pageRows == 0;
    if (calls.isWorthGpu(bytes) && (endsPages || mayEndPagesEarly())) {
      calls.start(rows, callBytes, group(), endsRowGroup);
      sentBytes = bytes;
      // Full pages matter more than work in the meantime.
      if (calls.freeRoom().bytes() < withMargin(callBytes)) {
        settle();
      }
    } else {
      cpu.add(rows);
      encodedBytes += bytes;
      turnToCpu(Math.floorMod(-count, pageRows));
    }
    startCall();
  }

  private RowSlice gathered() {
    long offsetsAddress = room.address() + bytes + RowSlice.PADDING;
    Memory.copyFromArray(offsets, 0, offsetsAddress, 4L * (count + 1));
    return new RowSlice(room.address(), offsetsAddress, count);
  }

  /** With nothing to go by, it has the CPU encode the rows so far on trial, and drops the pages. */
  @Override
  public void calibrate() {
    if (!forecast.hasLearned()) {
      settle();
    }
    if (!forecast.hasLearned() && count > 0) {
      forecast.learn(bytes, group().trialOf(gathered()));
    }
  }

  /** A column's first page decides whether it keeps its dictionary, so that should be full. */
  private boolean mayEndPagesEarly() {
    return isGpuRequired
        || (forecast.storedBytes(bytes) >= SMALLEST_PAGE_BYTES * columns
            && (encodedBytes > 0 || bytes >= LARGE_VALUE_BYTES * columns * count));
  }

  private void turnToCpu(int rows) {
    isOnCpu = true;
    cpuRowsLeft = calls.hasGpu() ? rows : Long.MAX_VALUE;
  }

  private void settle() {
    if (sentBytes > 0) {
      encodedBytes += sentBytes;
      sentBytes = 0;
      calls.settle(group(), cpu::add);
      learn();
    }
  }

  /** No call is pending. */
  private void learn() {
    groupHeldBytes = group().heldBytes();
    forecast.learn(encodedBytes, group());
  }

  @Override
  public long pendingBytes() {
    if (isOnCpu) {
      return cpu.pendingBytes();
    }
    return cpu.pendingBytes()
        + forecast.storedBytes(sentBytes + bytes)
        + forecast.openPageSurplus(layout, groupRows, encodedBytes + sentBytes + bytes);
  }

  @Override
  public long heldBytes() {
    return isOnCpu ? cpu.heldBytes() : groupHeldBytes + forecast.storedBytes(sentBytes);
  }

  @Override
  public void endPages() {
    if (count > 0) {
      send(/* endsRowGroup= */ true);
    }
    settle();
    cpu.endPages();
    learn();
  }

  @Override
  public void close() {
    try {
      calls.close();
    } finally {
      cpu.close();
      giveBack.run();
    }
  }
}
