package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.Backend;
import dev.sortie.kernels.internal.library.Primitives;
import java.util.stream.IntStream;

/** The GPU back end, set so that small inputs reach the paths that look at the keys first. */
public final class LowLimits {
  private static final int INSPECTED_ROWS = 6000;

  private LowLimits() {}

  static Backend backend(long budget) {
    return new CudaBackend(0, budget, INSPECTED_ROWS);
  }

  public static Primitives primitives() {
    return new CudaPrimitives(0, INSPECTED_ROWS);
  }

  /** The tile of the radix pass for such rows. A driver must be there. */
  public static int radixTile(boolean isFloat, int keyWidth, int valueWidth) {
    try (Device device = new Device(0)) {
      return device.function(Kernel.radix(isFloat, keyWidth, valueWidth)).tile();
    }
  }

  /** The size classes, that limit, and the tile of every kernel. A driver must be there. */
  public static IntStream edges() {
    try (Device device = new Device(0)) {
      IntStream.Builder edges = IntStream.builder().add(INSPECTED_ROWS);
      IntStream.range(3, 12).forEach(bits -> edges.add(1 << bits));
      for (Kernel kernel : Kernel.values()) {
        edges.add(device.function(kernel).tile());
      }
      return edges.build().distinct().sorted();
    }
  }
}
