package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.Backend;

class GpuBackendTest extends CudaBackendContract {
  private static Backend shared;

  @Override
  Backend open(long budget) {
    Gpu.assume();
    return new CudaBackend(0, budget, INSPECTED_ROWS);
  }

  @Override
  protected Backend backend() {
    if (shared == null) {
      shared = open(0);
    }
    return shared;
  }

  @Override
  protected int largestRows() {
    return Integer.getInteger("sortie.largestRows", 1_200_000);
  }
}
