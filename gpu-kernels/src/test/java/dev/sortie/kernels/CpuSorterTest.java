package dev.sortie.kernels;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CpuSorterTest extends SorterContract {
  @Override
  protected Sorter open() {
    return Sorter.cpu();
  }

  @Override
  protected int largestCount() {
    return 200_000;
  }

  /** From here on all cores share a sort. Keys alone take another way than pairs. */
  @ParameterizedTest
  @EnumSource
  void sharesLargeSortsAmongCores(Shape shape) {
    random.setSeed(shape.name().hashCode());
    for (int valueWidth : new int[] {0, any(4, 8)}) {
      ValueType type = any(ValueType.INT8, ValueType.INT32, ValueType.UINT64, ValueType.DOUBLE);
      Numbers keys = Numbers.of(type, shape, 65_537 + random.nextInt(9000), random);
      try (Trial trial = new Trial(sorter, keys, valueWidth, any(Order.values()), random)) {
        SortChecks.radix(trial);
        SortChecks.radixOptions(trial);
      }
    }
  }

  @Override
  protected IntStream edges() {
    return IntStream.of(4, 8, 16, 32, 64, 256, 512, 1024, 32_768, 65_536);
  }
}
