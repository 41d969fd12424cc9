package dev.sortie.kernels.internal.cuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.cuda.Gpu;
import dev.sortie.kernels.internal.diagnosis.NvidiaSmi;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the real nvidia-smi and the real driver to agree on the GPUs' UUIDs. */
class GpuIndexTest {
  @Test
  void eachVisibleGpuHasOneIndexInNvidiaSmi() {
    Gpu.assume();
    Set<String> indices = NvidiaSmi.uuidsByIndex().keySet();
    assumeFalse(indices.isEmpty(), "This machine has no nvidia-smi");
    List<Integer> ordinals = indices.stream().flatMap(GpuIndexTest::ordinalOf).sorted().toList();
    assertEquals(IntStream.range(0, CudaDriver.start()).boxed().toList(), ordinals);
  }

  private static Stream<Integer> ordinalOf(String index) {
    try {
      return Stream.of(GpuAddress.ordinalOf(index));
    } catch (DeviceException hiddenFromCuda) {
      return Stream.empty();
    }
  }
}
