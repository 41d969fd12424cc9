package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a write's line of the plan tells.
 *
 * @param format in lower case, or empty for a connector's own
 * @param folders the columns that Spark partitions the files by, or empty
 */
public record LoggedWrite(String format, boolean isIceberg, String folders, String options) {
  private static final Pattern FILES =
      Pattern.compile(
          ", (?:true|false), (?:\\[([^\\]]*+)], )?+(?:\\d++ buckets, .*?], )??(\\w++), (?=\\[|Map\\(|\\w)");
  private static final Pattern ICEBERG = Pattern.compile("IcebergWrite\\(.*format=(\\w++)");
  private static final Pattern CODEC = Pattern.compile("(?i)\\bcompression(?:=| -> )(\\w++)");
  private static final Pattern UNKNOWN_FEATURE =
      Pattern.compile(
          "parquet\\.(bloom\\.filter\\.enabled\\S*=true|encryption|writer\\.version=(v2|PARQUET_2))");

  public static LoggedWrite of(PlanNode node) {
    Matcher iceberg = ICEBERG.matcher(node.text());
    if (iceberg.find()) {
      return new LoggedWrite(iceberg.group(1).toLowerCase(Locale.ROOT), true, "", "");
    }
    if (node.text().contains("PositionDeltaWrite")) {
      return new LoggedWrite("parquet", true, "", "");
    }
    Matcher files = FILES.matcher(node.text());
    if (node.name().endsWith("HadoopFsRelationCommand") && files.find()) {
      return new LoggedWrite(
          files.group(2).toLowerCase(Locale.ROOT),
          false,
          files.group(1) == null ? "" : files.group(1),
          node.text().substring(files.end()));
    }
    return new LoggedWrite(node.text().contains("Noop") ? "noop" : "", false, "", "");
  }

  public boolean isParquet() {
    return format.equals("parquet");
  }

  boolean isColumnar() {
    return isParquet() || format.equals("orc");
  }

  /** No log shows a table's properties, so Iceberg's is taken to be its default. */
  String codec(LoggedQuery query) {
    Matcher option = CODEC.matcher(options);
    String ofSession =
        isIceberg
            ? query.setting("spark.sql.iceberg.compression-codec", "zstd")
            : query.setting("spark.sql.parquet.compression.codec", "snappy");
    return (option.find() ? option.group(1) : ofSession).toLowerCase(Locale.ROOT);
  }

  /** Why Sortie would not encode this Parquet write, as far as the log shows. */
  Optional<String> refusal(LoggedQuery query) {
    if (!codec(query).matches("snappy|zstd|none|uncompressed")) {
      return Optional.of("Sortie's writer has no " + codec(query));
    }
    if (UNKNOWN_FEATURE.matcher(options).find()) {
      return Optional.of("Sortie's writer has no bloom filters, encryption or version 2 pages");
    }
    if (!isIceberg && query.isSet("spark.sql.parquet.writeLegacyFormat", true)) {
      return Optional.of("spark.sql.parquet.writeLegacyFormat is true");
    }
    return !isIceberg && query.isSet("spark.sql.optimizer.plannedWrite.enabled", false)
        ? Optional.of("spark.sql.optimizer.plannedWrite.enabled is false")
        : Optional.empty();
  }
}
