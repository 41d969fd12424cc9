package example;

import dev.sortie.kernels.Buffer;
import dev.sortie.kernels.Order;
import dev.sortie.kernels.Sorter;
import java.util.Arrays;

/** Sorts an array with the installed library. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    long[] keys = {30, 10, 20};
    try (Sorter sorter = Sorter.auto()) {
      sorter.sort(Buffer.of(keys), Order.ASCENDING);
    }
    System.out.println(Arrays.toString(keys));
  }
}
