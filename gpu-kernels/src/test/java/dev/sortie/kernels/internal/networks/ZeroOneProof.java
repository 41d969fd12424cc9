package dev.sortie.kernels.internal.networks;

import dev.sortie.kernels.internal.networks.Network.Gate;
import java.util.Arrays;
import java.util.List;

/**
 * A network sorts everything if it sorts every input of zeros and ones. Each such input is one bit
 * of a word per wire, so a comparator is an AND and an OR. A comparator of the first layer turns
 * (1, 0) into (0, 1), so that case is left out: 32 inputs need 3^16 cases, not 2^32.
 */
final class ZeroOneProof {
  /** The cases of this many comparators lie side by side in the bits, and the rest take turns. */
  private static final int SLICED_GATES = 8;

  private ZeroOneProof() {}

  static boolean sorts(Network network) {
    List<Gate> first = network.layers().get(0);
    if (2 * first.size() != network.inputs()) {
      throw new IllegalArgumentException("The first layer must take every input");
    }
    int sliced = Math.min(SLICED_GATES, first.size());
    long[][] start = slice(first.subList(0, sliced), network.inputs());
    List<Gate> gates = network.gates();
    for (int turn = 0; turn < cases(first.size() - sliced); turn++) {
      long[][] wires = Arrays.stream(start).map(long[]::clone).toArray(long[][]::new);
      for (int g = sliced, rest = turn; g < first.size(); g++, rest /= 3) {
        Arrays.fill(wires[first.get(g).low()], rest % 3 == 2 ? -1 : 0);
        Arrays.fill(wires[first.get(g).high()], rest % 3 >= 1 ? -1 : 0);
      }
      gates.forEach(gate -> compare(wires[gate.low()], wires[gate.high()]));
      if (!isSorted(wires)) {
        return false;
      }
    }
    return true;
  }

  private static int cases(int gates) {
    return (int) Math.pow(3, gates);
  }

  private static long[][] slice(List<Gate> gates, int inputs) {
    long[][] wires = new long[inputs][cases(gates.size()) / 64 + 1];
    for (int bit = 0; bit < cases(gates.size()); bit++) {
      int rest = bit;
      for (Gate gate : gates) {
        wires[gate.low()][bit / 64] |= rest % 3 == 2 ? 1L << bit : 0;
        wires[gate.high()][bit / 64] |= rest % 3 >= 1 ? 1L << bit : 0;
        rest /= 3;
      }
    }
    return wires;
  }

  private static void compare(long[] low, long[] high) {
    for (int i = 0; i < low.length; i++) {
      long both = low[i] & high[i];
      high[i] |= low[i];
      low[i] = both;
    }
  }

  private static boolean isSorted(long[][] wires) {
    long falls = 0;
    for (int wire = 1; wire < wires.length; wire++) {
      for (int i = 0; i < wires[wire].length; i++) {
        falls |= wires[wire - 1][i] & ~wires[wire][i];
      }
    }
    return falls == 0;
  }
}
