package dev.sortie.assess.internal.cost;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * The model's constants.
 *
 * @param cpuSpread the factor between a likeliest speed-up and either end of its range; so too the
 *     next
 */
public record Costs(Map<StageCost, UnitCost> units, double cpuSpread, double gpuSpread) {
  /** Those that {@code bench assess --fit} wrote. */
  public static final Costs FITTED = read(Costs.class.getResource("costs.properties"));

  /** A unit's nanoseconds in stock Spark, and the share of those that each back end takes. */
  public record UnitCost(double nanos, double cpuShare, double gpuShare) {
    double share(boolean hasGpu) {
      return hasGpu ? gpuShare : cpuShare;
    }
  }

  public static Costs read(URL file) {
    Properties lines = new Properties();
    try (InputStream in = file.openStream()) {
      lines.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<StageCost, UnitCost> units = new EnumMap<>(StageCost.class);
    for (StageCost kind : StageCost.values()) {
      double[] unit = numbers(lines, kind.name());
      units.put(kind, new UnitCost(unit[0], unit[1], unit[2]));
    }
    double[] spreads = numbers(lines, "spread");
    return new Costs(units, spreads[0], spreads[1]);
  }

  private static double[] numbers(Properties lines, String key) {
    String line = Objects.requireNonNull(lines.getProperty(key), () -> "the costs lack " + key);
    return Stream.of(line.split(" +")).mapToDouble(Double::parseDouble).toArray();
  }

  /** In the form that {@link #read} takes. */
  public String text() {
    StringBuilder text = new StringBuilder();
    units.forEach(
        (kind, unit) ->
            text.append(
                String.format(
                    Locale.ROOT,
                    "%-24s %12.3f %6.3f %6.3f\n",
                    kind,
                    unit.nanos(),
                    unit.cpuShare(),
                    unit.gpuShare())));
    return text + String.format(Locale.ROOT, "%-37s %6.3f %6.3f\n", "spread", cpuSpread, gpuSpread);
  }

  public UnitCost of(StageCost kind) {
    return Objects.requireNonNull(units.get(kind));
  }
}
