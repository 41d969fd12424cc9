package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.Backend;
import org.junit.jupiter.api.Tag;

@Tag(StandIn.TAG)
@net.jqwik.api.Tag(StandIn.TAG)
class StandInBackendTest extends CudaBackendContract {
  private static Backend shared;

  @Override
  Backend open(long budget) {
    StandIn.ofThisProcess();
    return new CudaBackend(0, budget, INSPECTED_ROWS);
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
