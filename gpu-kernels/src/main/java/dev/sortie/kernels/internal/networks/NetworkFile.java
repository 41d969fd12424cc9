package dev.sortie.kernels.internal.networks;

import dev.sortie.kernels.internal.networks.Network.Gate;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads networks in layer notation. Blank lines and other comments are skipped.
 *
 * <pre>
 * # 4 inputs: 5 comparators, depth 3
 * [(0,2),(1,3)]
 * [(0,1),(2,3)]
 * [(1,2)]
 * </pre>
 */
public final class NetworkFile {
  private static final String BUILT_IN = "sorting-networks.txt";

  // These match lines whose spaces are gone.
  private static final Pattern HEADING_START = Pattern.compile("(?i)#\\d+inputs.*");
  private static final Pattern HEADING =
      Pattern.compile("(?i)#(\\d{1,6})inputs:(\\d{1,6})comparators?,depth(\\d{1,6})");
  private static final Pattern GATE = Pattern.compile("\\((\\d{1,6}),(\\d{1,6})\\)");
  private static final Pattern LAYER = Pattern.compile("\\[" + GATE + "(?:," + GATE + ")*+]");

  private record Heading(int line, int inputs, int comparators, int depth) {}

  private final String name;
  private final List<Heading> headings = new ArrayList<>();
  private final List<List<List<Gate>>> bodies = new ArrayList<>();

  private NetworkFile(String name) {
    this.name = name;
  }

  /** The networks that the build makes code of, smallest first. */
  public static List<Network> builtIn() {
    try (InputStream in = Objects.requireNonNull(NetworkFile.class.getResourceAsStream(BUILT_IN))) {
      return parse(BUILT_IN, new String(in.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Reads a file's text.
   *
   * @throws IllegalArgumentException for a malformed network, with the file's name and the line
   */
  public static List<Network> parse(String name, String text) {
    NetworkFile file = new NetworkFile(name);
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      file.read(i + 1, lines.get(i).replaceAll("(?<!\\d)\\s+|\\s+(?![\\s\\d])", ""));
    }
    return file.networks();
  }

  private void read(int line, String text) {
    if (HEADING_START.matcher(text).matches()) {
      readHeading(line, text);
    } else if (!text.isEmpty() && !text.startsWith("#")) {
      readLayer(line, text);
    }
  }

  private void readHeading(int line, String text) {
    Matcher heading = HEADING.matcher(text);
    if (!heading.matches()) {
      throw malformed(line, "expected a heading such as \"# 4 inputs: 5 comparators, depth 3\"");
    }
    int inputs = number(heading, 1);
    int least = headings.isEmpty() ? 2 : headings.get(headings.size() - 1).inputs() + 1;
    if (inputs < least) {
      throw malformed(line, "expected " + least + " inputs or more, as networks go by size");
    }
    headings.add(new Heading(line, inputs, number(heading, 2), number(heading, 3)));
    bodies.add(new ArrayList<>());
  }

  private void readLayer(int line, String text) {
    if (!LAYER.matcher(text).matches()) {
      throw malformed(line, "expected a layer such as [(0,1),(2,3)]");
    }
    if (headings.isEmpty()) {
      throw malformed(line, "this layer has no heading above it");
    }
    int inputs = headings.get(headings.size() - 1).inputs();
    List<Gate> layer = new ArrayList<>();
    Set<Integer> used = new HashSet<>();
    for (Matcher match = GATE.matcher(text); match.find(); ) {
      Gate gate = new Gate(number(match, 1), number(match, 2));
      if (gate.low() >= gate.high() || gate.high() >= inputs) {
        throw malformed(line, match.group() + " must be two rising inputs below " + inputs);
      }
      if (!used.add(gate.low()) || !used.add(gate.high())) {
        throw malformed(line, match.group() + " shares an input with another in its layer");
      }
      layer.add(gate);
    }
    bodies.get(bodies.size() - 1).add(List.copyOf(layer));
  }

  private List<Network> networks() {
    List<Network> networks = new ArrayList<>();
    for (Heading heading : headings) {
      Network network = new Network(heading.inputs(), List.copyOf(bodies.get(networks.size())));
      if (network.comparators() != heading.comparators() || network.depth() != heading.depth()) {
        throw malformed(
            heading.line(),
            "the layers below have "
                + network.comparators()
                + " comparators and depth "
                + network.depth());
      }
      networks.add(network);
    }
    return List.copyOf(networks);
  }

  private static int number(Matcher match, int group) {
    return Integer.parseInt(match.group(group));
  }

  private IllegalArgumentException malformed(int line, String reason) {
    return new IllegalArgumentException(name + ", line " + line + ": " + reason);
  }
}
