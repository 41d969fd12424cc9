package dev.sortie.kernels;

import java.util.stream.IntStream;

class CpuSorterTest extends SorterContract {
  @Override
  protected Sorter open() {
    return Sorter.cpu();
  }

  @Override
  protected int largestCount() {
    return 200_000;
  }

  @Override
  protected IntStream edges() {
    return IntStream.of(4, 8, 16, 32, 64, 256, 512, 1024, 32_768, 65_536);
  }
}
