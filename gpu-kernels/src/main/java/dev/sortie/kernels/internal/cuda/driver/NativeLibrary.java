package dev.sortie.kernels.internal.cuda.driver;

import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** Loads JCuda's native library, once for each class loader. */
final class NativeLibrary {
  private static final @Nullable String FAILURE = load();

  private NativeLibrary() {}

  static void require() {
    if (FAILURE == null) {
      return;
    }
    // The dynamic linker reports a missing dependency only in words.
    if (FAILURE.contains("libcuda.so.1: cannot open")) {
      throw CudaDriver.unavailable(
          GpuObstacle.NO_DRIVER, "no NVIDIA driver is installed (libcuda.so.1 was not found)");
    }
    throw CudaDriver.unavailable(
        GpuObstacle.JCUDA_NOT_LOADED, "JCuda's native library could not be loaded: " + FAILURE);
  }

  private static @Nullable String load() {
    try {
      JcudaUnpacker.install();
      MethodHandles.lookup().ensureInitialized(JCudaDriver.class);
      return null;
    } catch (IOException | IllegalAccessException | LinkageError e) {
      return Objects.requireNonNullElse(e.getCause(), e).toString();
    }
  }
}
