package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.Backend;

@OnStandIn
class StandInBackendTest extends CudaBackendContract {
  private static Backend shared;

  @Override
  Backend open(long budget) {
    StandIn.ofThisProcess();
    return LowLimits.backend(budget);
  }

  @Override
  protected Backend backend() {
    StandIn.ofThisProcess();
    if (shared == null) {
      shared = open(0);
    }
    return shared;
  }

  @Override
  protected int largestRows() {
    return 60_000;
  }
}
