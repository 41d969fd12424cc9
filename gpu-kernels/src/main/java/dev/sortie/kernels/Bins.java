package dev.sortie.kernels;

import static dev.sortie.kernels.Arguments.require;

import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.ArrayList;
import java.util.List;

/** The result of a bin sort. Its buffers are on the device until it is closed. */
public final class Bins implements AutoCloseable {
  private final Device device;

  /** Counts, offsets and two permutations: one is private, since a gather must trust it. */
  private final Buffer<int[]> all;

  private final int bins;
  private final int count;

  private Bins(Device device, int bins, int count) {
    this.device = device;
    this.bins = bins;
    this.count = count;
    this.all = device.allocate(ElementType.INT32, 2L * bins + 1 + 2L * count);
  }

  /**
   * Bins points whose coordinates are interleaved in {@code keys}.
   *
   * @param ties reads the keys to order each bin by, given the coordinates
   */
  static Bins sort(Device device, Buffer<?> keys, Grid grid, Ties ties) {
    Bins result = new Bins(device, grid.binCount(), (int) (keys.length() / grid.dimensions()));
    try {
      if (result.count == 0) {
        device.copy(Buffer.of(new int[2 * result.bins + 1]), result.all);
      } else {
        Call.run(device, call -> result.fill(call, call.read(keys, Order.ASCENDING), grid, ties));
      }
      return result;
    } catch (RuntimeException | Error e) {
      result.close();
      throw e;
    }
  }

  /** Chooses the columns that order the rows within a bin. */
  interface Ties {
    List<KeyArray> columns(Call call, List<KeyArray> coordinates);
  }

  private void fill(Call call, KeyArray points, Grid grid, Ties ties) {
    long ids = call.take(4L * count);
    List<KeyArray> coordinates = new ArrayList<>();
    for (int dimension = 0; dimension < grid.dimensions(); dimension++) {
      Layout layout = Layout.of(count).strided(dimension, grid.dimensions());
      KeyArray keys = points.at(layout.packed(call, points.address(), points.width()));
      call.primitives.assignBins(
          keys, count, grid.axis(dimension, call, keys, count), dimension > 0, ids);
      coordinates.add(keys);
    }
    List<KeyArray> columns = new ArrayList<>(List.of(new KeyArray(ids, Kind.UNSIGNED, 4, false)));
    columns.addAll(ties.columns(call, coordinates));
    long permutation = ownPermutation().start;
    call.primitives.argsort(columns, count, permutation, call);
    call.primitives.copy(permutation, permutation().start, 4L * count);
    long sortedIds = call.take(4L * count);
    call.primitives.gather(ids, 4, permutation, count, sortedIds, call);
    call.primitives.measureBins(sortedIds, count, bins, counts().start, offsets().start);
  }

  /** The rows in each bin. */
  public Buffer<int[]> counts() {
    return all.slice(0, bins);
  }

  /** Where each bin starts in the permutation, and then where the last one ends. */
  public Buffer<int[]> offsets() {
    return all.slice(bins, 2L * bins + 1);
  }

  /** The input position of each row, bin after bin. */
  public Buffer<int[]> permutation() {
    return all.slice(2L * bins + 1, all.length() - count);
  }

  private Buffer<int[]> ownPermutation() {
    return all.slice(all.length() - count, all.length());
  }

  /**
   * Reorders an array of any rank along its first dimension, which has a place for each row.
   *
   * @param output gets the result in row-major order, and may be the input
   */
  public <A> void permute(Buffer<A> input, Layout layout, Buffer<A> output) {
    Arguments arguments = new Arguments(device);
    arguments.usable(input, "input");
    if (all.isClosed()) {
      throw new IllegalStateException("The bins are closed");
    }
    require(layout.size(0) == count, "layout must have %s rows, but has %s", count, layout.size(0));
    layout.requireWithin(input, "input");
    arguments.like(output, "output", input, layout.countFrom(0));
    if (output.length() == 0) {
      return;
    }
    int width = input.type().width;
    long rowBytes = (long) layout.countFrom(1) * width;
    require(rowBytes <= Integer.MAX_VALUE, "layout has rows of 2 GiB or more");
    Call.run(
        device,
        call -> {
          long rows = layout.packed(call, call.read(input), width);
          long positions = ownPermutation().start;
          call.primitives.gather(rows, (int) rowBytes, positions, count, call.write(output), call);
        });
  }

  @Override
  public void close() {
    all.close();
  }
}
