package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.library.Primitives;

/** The public library's way in to the GPU. */
public final class CudaPrimitives {
  private CudaPrimitives() {}

  @SuppressWarnings("DoNotCallSuggester")
  public static Primitives open(int device) {
    throw new DeviceException(
        DeviceException.Kind.UNAVAILABLE, true, "this jar was built without nvcc (CPU-only)");
  }
}
