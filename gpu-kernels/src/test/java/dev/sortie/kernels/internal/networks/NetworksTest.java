package dev.sortie.kernels.internal.networks;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.networks.Network.Gate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworksTest {
  @Test
  void areTheBestKnown() {
    assertEquals(
        List.of("2 1 1", "4 5 3", "8 19 6", "16 60 10", "32 185 14", "64 521 21"),
        NetworkFile.builtIn().stream()
            .map(n -> n.inputs() + " " + n.comparators() + " " + n.depth())
            .toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 8, 16, 32})
  void sortEveryInputOfZerosAndOnes(int inputs) {
    assertTrue(ZeroOneProof.sorts(network(inputs)));
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 8, 16})
  void failTheProofWithoutAnyOneComparator(int inputs) {
    Network network = network(inputs);
    for (int depth = 1; depth < network.depth(); depth++) {
      for (Gate dropped : network.layers().get(depth)) {
        List<List<Gate>> layers = new ArrayList<>(network.layers());
        layers.set(depth, layers.get(depth).stream().filter(g -> !g.equals(dropped)).toList());
        assertFalse(ZeroOneProof.sorts(new Network(inputs, layers)), dropped + " in " + depth);
      }
    }
  }

  @Test
  void sortSixtyFourRandomInputs() {
    List<Gate> gates = network(64).gates();
    Random random = new Random(64);
    for (int trial = 0; trial < 50_000; trial++) {
      int[] values = random.ints(64, 0, 2 << random.nextInt(8)).toArray();
      int[] expected = Arrays.stream(values).sorted().toArray();
      for (Gate gate : gates) {
        int low = values[gate.low()];
        values[gate.low()] = Math.min(low, values[gate.high()]);
        values[gate.high()] = Math.max(low, values[gate.high()]);
      }
      assertArrayEquals(expected, values);
    }
  }

  @Test
  void mayBeTypedLoosely() {
    String text = "# credit\r\n\r\n #2 Inputs : 1 comparator, Depth 1 \r\n\t[ (0, 1) ] \r\n";
    assertEquals(List.of(network(2)), NetworkFile.parse("f", text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [(0,1),(2,3)                        | 3 | expected a layer
          [(0,1)(2,3)]                        | 3 | expected a layer
          [(0,1),(2,0 3)]                     | 3 | expected a layer
          [(0,1),(2,99999999999)]             | 3 | expected a layer
          []                                  | 3 | expected a layer
          [(0,1),(2,4)]                       | 3 | (2,4) must be two rising inputs below 4
          [(1,0),(2,3)]                       | 3 | (1,0) must be two rising inputs below 4
          [(1,1),(2,3)]                       | 3 | (1,1) must be two rising inputs below 4
          [(0,1),(1,3)]                       | 3 | (1,3) shares an input
          [(0,1)]                             | 1 | the layers below have 4 comparators and depth 3
          '# 8 inputs: many comparators'      | 3 | expected a heading
          '# 4 inputs: 1 comparator, depth 1' | 3 | expected 5 inputs or more
          """)
  void areRefusedWithTheirLine(String third, int line, String reason) {
    String text = "# 4 inputs: 5 comparators, depth 3\n[(0,2),(1,3)]\n" + third + "\n[(1,2)]\n";
    String message =
        assertThrows(IllegalArgumentException.class, () -> NetworkFile.parse("f", text))
            .getMessage();
    assertTrue(message.startsWith("f, line " + line + ": " + reason), message);
  }

  @Test
  void becomeNoCodeIfMalformed(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("networks.txt"), "\n[(0,1)]\n");
    Path output = directory.resolve("generated");
    String[] arguments = {file.toString(), output.toString()};
    assertEquals(
        file + ", line 2: this layer has no heading above it",
        assertThrows(IllegalArgumentException.class, () -> NetworkGenerator.main(arguments))
            .getMessage());
    assertFalse(Files.exists(output));
  }

  private static Network network(int inputs) {
    return NetworkFile.builtIn().stream().filter(n -> n.inputs() == inputs).findAny().orElseThrow();
  }
}
