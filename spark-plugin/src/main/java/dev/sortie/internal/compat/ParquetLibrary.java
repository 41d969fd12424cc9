package dev.sortie.internal.compat;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.ParquetFileWriter;

/**
 * A copy of parquet-java: Spark's, or the one that Iceberg's runtime has in another package. Here a
 * version's number counts, since what statistics mean can change while no signature does: 1.18 has
 * another rule for NaN.
 */
public record ParquetLibrary(String version, ParquetCalls calls) {
  private static final int FIRST_MINOR = 13;
  private static final int LAST_MINOR = 17;
  private static final int FIRST_MINOR_WITH_ROW_LIMIT = 16;
  private static final Pattern NUMBER = Pattern.compile("1\\.(\\d{1,4})\\..*");

  private static final Probed<ParquetLibrary> SPARKS =
      Probed.by(find -> of(find, ParquetFileWriter.class));

  public static ParquetLibrary sparks() {
    return SPARKS.get();
  }

  /** The copy that has this {@code ParquetFileWriter}. */
  public static ParquetLibrary of(Reflection find, Class<?> fileWriter)
      throws ReflectiveOperationException {
    Class<?> version = ParquetCalls.type(find, fileWriter, "Version");
    return new ParquetLibrary(
        (String) find.field(version, "VERSION_NUMBER", String.class).with(),
        new ParquetCalls(find, fileWriter));
  }

  public Optional<String> refusal() {
    return minor() >= FIRST_MINOR && minor() <= LAST_MINOR
        ? Optional.empty()
        : Optional.of(
            "Sortie knows parquet-java 1.%d to 1.%d, and this is %s"
                .formatted(FIRST_MINOR, LAST_MINOR, version));
  }

  /** Whether it heeds {@code parquet.block.row.count.limit}. */
  public boolean limitsRowGroupRows() {
    return minor() >= FIRST_MINOR_WITH_ROW_LIMIT;
  }

  private int minor() {
    Matcher number = NUMBER.matcher(version);
    return number.matches() ? Integer.parseInt(number.group(1)) : -1;
  }
}
