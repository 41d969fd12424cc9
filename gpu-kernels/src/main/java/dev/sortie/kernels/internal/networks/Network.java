package dev.sortie.kernels.internal.networks;

import java.util.List;

/** A sorting network: layers of comparators, of which no two in a layer share an input. */
public record Network(int inputs, List<List<Gate>> layers) {

  /** A comparator, which leaves the smaller of two values at {@code low}. */
  public record Gate(int low, int high) {}

  public List<Gate> gates() {
    return layers.stream().flatMap(List::stream).toList();
  }

  public int comparators() {
    return gates().size();
  }

  public int depth() {
    return layers.size();
  }
}
