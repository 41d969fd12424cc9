package dev.sortie.arrow.internal;

import org.jspecify.annotations.Nullable;

/** Only a GPU was allowed to do the work, and none could. The message says why. */
public final class GpuRequiredException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  GpuRequiredException(String reason, @Nullable Throwable cause) {
    super("spark.sortie.backend is gpu, but " + reason, cause);
  }
}
