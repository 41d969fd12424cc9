package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.Backend;
import dev.sortie.kernels.internal.DeviceException;

/** The way in to the GPU back end. */
public final class CudaBackend {
  private CudaBackend() {}

  /**
   * Opens one card.
   *
   * @param deviceBudgetBytes the most device memory to hold, or 0 for a share of what is free
   */
  public static Backend open(int deviceOrdinal, long deviceBudgetBytes) {
    throw noKernels();
  }

  /** The number of visible cards, which is at least 1. */
  public static int deviceCount() {
    throw noKernels();
  }

  private static DeviceException noKernels() {
    return new DeviceException(
        DeviceException.Kind.UNAVAILABLE, true, "this jar was built without nvcc (CPU-only)");
  }
}
