package dev.sortie.kernels;

import dev.sortie.kernels.internal.cuda.Gpu;
import dev.sortie.kernels.internal.cuda.LowLimits;

class GpuSorterTest extends CudaSorterContract {
  @Override
  protected Sorter open() {
    Gpu.assume();
    return new Sorter(LowLimits.primitives());
  }

  @Override
  protected int largestCount() {
    return Gpu.LARGEST_ROWS;
  }
}
