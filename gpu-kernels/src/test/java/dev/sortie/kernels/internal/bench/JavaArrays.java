package dev.sortie.kernels.internal.bench;

import static dev.sortie.kernels.Order.ASCENDING;

import dev.sortie.kernels.Buffer;
import dev.sortie.kernels.ElementType;
import dev.sortie.kernels.Sorter;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;

/** Times a sort in place of a Java array, copies included, beside the JDK's on all cores. */
final class JavaArrays {
  private static final int[] SIZES = {16, 20, 24};

  private final Sorter gpu;
  private final Sorter cpu;
  private final int repeats;

  private JavaArrays(Sorter gpu, Sorter cpu, int repeats) {
    this.gpu = gpu;
    this.cpu = cpu;
    this.repeats = repeats;
  }

  static void run(int repeats) {
    System.out.printf(
        "%-16s %5s %10s %10s %10s %13s %9s%n",
        "Milliseconds", "Size", "GPU buffer", "GPU array", "CPU array", "parallelSort", "Speed-up");
    Random random = new Random(1);
    try (Sorter gpu = Sorter.gpu(0);
        Sorter cpu = Sorter.cpu()) {
      JavaArrays bench = new JavaArrays(gpu, cpu, repeats);
      for (int size : SIZES) {
        int count = 1 << size;
        double[] normal = new double[count];
        Arrays.setAll(normal, i -> random.nextGaussian());
        bench.printRow(
            "random ints",
            size,
            ElementType.INT32,
            random.ints(count).toArray(),
            Arrays::parallelSort);
        bench.printRow(
            "random longs",
            size,
            ElementType.INT64,
            random.longs(count).toArray(),
            Arrays::parallelSort);
        bench.printRow("normal doubles", size, ElementType.FLOAT64, normal, Arrays::parallelSort);
      }
    }
  }

  private <A> void printRow(String name, int size, ElementType<A> type, A keys, Consumer<A> jdk) {
    Buffer<A> unsorted = Buffer.of(type, keys);
    A expected = unsorted.toArray();
    jdk.accept(expected);
    A array = unsorted.toArray();
    Buffer<A> view = Buffer.of(type, array);
    Runnable refill = () -> System.arraycopy(keys, 0, array, 0, Array.getLength(keys));
    Runnable verify =
        () -> {
          if (!Objects.deepEquals(expected, array)) {
            throw new IllegalStateException("Sortie and the JDK disagree on: " + name);
          }
        };
    double onDevice;
    try (Buffer<A> buffer = gpu.upload(unsorted)) {
      onDevice =
          median(
              () -> {
                gpu.copy(unsorted, buffer);
                gpu.synchronize();
              },
              () -> {
                gpu.sort(buffer, ASCENDING);
                gpu.synchronize();
              },
              () -> {
                gpu.copy(buffer, view);
                verify.run();
              });
    }
    double byGpu = median(refill, () -> gpu.sort(view, ASCENDING), verify);
    double byCpu = median(refill, () -> cpu.sort(view, ASCENDING), verify);
    double byJdk = median(refill, () -> jdk.accept(array), verify);
    System.out.printf(
        Locale.ROOT,
        "%-16s %5s %10.3f %10.3f %10.3f %13.3f %8.1fx%n",
        name,
        "2^" + size,
        onDevice,
        byGpu,
        byCpu,
        byJdk,
        byJdk / byGpu);
  }

  private double median(Runnable prepare, Runnable sort, Runnable verify) {
    KernelBench.warmUp(
        () -> {
          prepare.run();
          sort.run();
        });
    double[] times = new double[repeats];
    for (int i = 0; i < repeats; i++) {
      prepare.run();
      times[i] = KernelBench.millis(sort);
      verify.run();
    }
    return KernelBench.median(times);
  }
}
