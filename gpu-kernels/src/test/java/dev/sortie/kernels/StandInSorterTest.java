package dev.sortie.kernels;

import dev.sortie.kernels.internal.cuda.LowLimits;
import dev.sortie.kernels.internal.cuda.OnStandIn;
import dev.sortie.kernels.internal.cuda.StandIn;
import java.util.stream.IntStream;

@OnStandIn
class StandInSorterTest extends SorterContract {
  @Override
  protected Sorter open() {
    StandIn.ofThisProcess();
    return new Sorter(LowLimits.primitives());
  }

  @Override
  protected int largestCount() {
    return 60_000;
  }

  @Override
  protected IntStream edges() {
    return LowLimits.edges();
  }
}
