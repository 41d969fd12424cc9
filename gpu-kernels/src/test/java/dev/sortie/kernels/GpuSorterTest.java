package dev.sortie.kernels;

import dev.sortie.kernels.internal.cuda.Gpu;
import dev.sortie.kernels.internal.cuda.LowLimits;
import java.util.stream.IntStream;

class GpuSorterTest extends SorterContract {
  @Override
  protected Sorter open() {
    Gpu.assume();
    return new Sorter(LowLimits.primitives());
  }

  @Override
  protected int largestCount() {
    return Gpu.LARGEST_ROWS;
  }

  @Override
  protected IntStream edges() {
    return LowLimits.edges();
  }
}
