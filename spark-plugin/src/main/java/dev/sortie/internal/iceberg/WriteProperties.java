package dev.sortie.internal.iceberg;

import dev.sortie.internal.parquet.PageCodecs;
import dev.sortie.internal.parquet.ParquetSettings;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;

/** Which of a table's properties Sortie's writer can follow. Iceberg itself reads their values. */
final class WriteProperties {
  static final String CODEC = "write.parquet.compression-codec";

  private static final String PREFIX = "write.parquet.";
  private static final String KEY_ID = "encryption.key-id";

  /** After the prefix, those that it follows, and those that only tune what it refuses. */
  private static final Pattern ALLOWED =
      Pattern.compile(
          "row-group-size-bytes|row-group-check-(min|max)-record-count|page-row-limit"
              + "|compression-(codec|level)|page-size-bytes|dict-size-bytes"
              + "|shred-variants|variant-inference-buffer-size"
              + "|bloom-filter-(max-bytes|adaptive-enabled|(fpp|ndv)\\.column\\..*)");

  /** Those that may only spell out their default, with that value. */
  private static final Pattern DEFAULTS =
      Pattern.compile(
          "page-version=(v1|PARQUET_1_0)|row-group-size-track-uncompressed=(?i:false)"
              + "|bloom-filter-enabled\\.column\\..*=(?i:false)"
              + "|stats-enabled\\.column\\..*=(?i:true)");

  private static final Map<String, Integer> LIMITS =
      Map.of(
          PREFIX + "page-size-bytes", ParquetSettings.MAX_PAGE_BYTES,
          PREFIX + "dict-size-bytes", ParquetSettings.MAX_DICTIONARY_BYTES);

  private WriteProperties() {}

  /** Takes the table's properties, overridden by those of the write. */
  static Optional<String> refusal(Map<String, String> properties) {
    for (var property : new TreeMap<>(properties).entrySet()) {
      Optional<String> why = refusal(property.getKey(), property.getValue());
      if (why.isPresent()) {
        return why;
      }
    }
    return Optional.empty();
  }

  private static Optional<String> refusal(String key, String value) {
    if (key.equals(KEY_ID)) {
      return Optional.of("the table is encrypted");
    }
    if (key.equals(CODEC)) {
      return codecRefusal(value);
    }
    Integer most = LIMITS.get(key);
    if (most != null && NumberUtils.toLong(value) > most) {
      return Optional.of(key + " is over " + most);
    }
    if (!key.startsWith(PREFIX)) {
      return Optional.empty();
    }
    String name = key.substring(PREFIX.length());
    return ALLOWED.matcher(name).matches() || DEFAULTS.matcher(name + "=" + value).matches()
        ? Optional.empty()
        : Optional.of(key + " is set");
  }

  private static Optional<String> codecRefusal(String name) {
    try {
      var unused = PageCodecs.named(name);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
