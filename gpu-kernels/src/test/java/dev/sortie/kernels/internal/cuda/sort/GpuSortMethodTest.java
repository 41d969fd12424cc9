package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.Gpu;

class GpuSortMethodTest extends SortMethodContract {
  @Override
  protected void requireDriver() {
    Gpu.assume();
  }
}
