package dev.sortie.kernels;

import dev.sortie.kernels.internal.cuda.LowLimits;
import dev.sortie.kernels.internal.cuda.OnStandIn;
import dev.sortie.kernels.internal.cuda.StandIn;

@OnStandIn
class StandInSorterTest extends CudaSorterContract {
  @Override
  protected Sorter open() {
    StandIn.ofThisProcess();
    return new Sorter(LowLimits.primitives());
  }

  @Override
  protected int largestCount() {
    return 60_000;
  }
}
