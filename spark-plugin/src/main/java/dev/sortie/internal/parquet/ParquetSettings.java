package dev.sortie.internal.parquet;

import static dev.sortie.internal.parquet.PageCodecs.ZSTD_LEVEL;
import static org.apache.parquet.hadoop.ParquetOutputFormat.BLOCK_SIZE;
import static org.apache.parquet.hadoop.ParquetOutputFormat.COLUMN_INDEX_TRUNCATE_LENGTH;
import static org.apache.parquet.hadoop.ParquetOutputFormat.COMPRESSION;
import static org.apache.parquet.hadoop.ParquetOutputFormat.DICTIONARY_PAGE_SIZE;
import static org.apache.parquet.hadoop.ParquetOutputFormat.ENABLE_DICTIONARY;
import static org.apache.parquet.hadoop.ParquetOutputFormat.MAX_PADDING_BYTES;
import static org.apache.parquet.hadoop.ParquetOutputFormat.MAX_ROW_COUNT_FOR_PAGE_SIZE_CHECK;
import static org.apache.parquet.hadoop.ParquetOutputFormat.MIN_ROW_COUNT_FOR_PAGE_SIZE_CHECK;
import static org.apache.parquet.hadoop.ParquetOutputFormat.PAGE_ROW_COUNT_LIMIT;
import static org.apache.parquet.hadoop.ParquetOutputFormat.PAGE_SIZE;
import static org.apache.parquet.hadoop.ParquetOutputFormat.PAGE_WRITE_CHECKSUM_ENABLED;
import static org.apache.parquet.hadoop.ParquetOutputFormat.STATISTICS_TRUNCATE_LENGTH;
import static org.apache.parquet.hadoop.ParquetOutputFormat.WRITE_SUPPORT_CLASS;

import dev.sortie.arrow.internal.parquet.FileLayout;
import dev.sortie.internal.compat.ParquetLibrary;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PageLayout;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;

/** The settings of parquet-java that Sortie follows, with that library's defaults. */
public final class ParquetSettings {
  public static final String LEGACY_FORMAT = "spark.sql.parquet.writeLegacyFormat";

  private static final String PREFIX = "parquet.";
  private static final String BLOCK_ROWS = "parquet.block.row.count.limit";

  public static final int MAX_PAGE_BYTES = 1 << 30;
  public static final int MAX_DICTIONARY_BYTES = MAX_PAGE_BYTES / 4;

  /** From this size up, parquet-java drops a chunk's bounds. */
  public static final int DROPPED_BOUND_BYTES = 4096;

  private static final int LONGEST_CHARACTER_BYTES = 4;

  private static final Set<String> FOLLOWED =
      Set.of(
          BLOCK_SIZE,
          BLOCK_ROWS,
          COLUMN_INDEX_TRUNCATE_LENGTH,
          COMPRESSION,
          DICTIONARY_PAGE_SIZE,
          ENABLE_DICTIONARY,
          MAX_PADDING_BYTES,
          MAX_ROW_COUNT_FOR_PAGE_SIZE_CHECK,
          MIN_ROW_COUNT_FOR_PAGE_SIZE_CHECK,
          PAGE_ROW_COUNT_LIMIT,
          PAGE_SIZE,
          PAGE_WRITE_CHECKSUM_ENABLED,
          STATISTICS_TRUNCATE_LENGTH,
          ZSTD_LEVEL);

  /**
   * The starts of keys for readers, for the committer, or for how parquet-java does its own work.
   */
  private static final List<String> IRRELEVANT =
      List.of(
          "parquet.compression.codec.zstd.bufferPool.enabled",
          "parquet.compression.codec.zstd.workers",
          "parquet.enable.summary-metadata",
          "parquet.filter.",
          "parquet.hadoop.vectored.io.enabled",
          "parquet.memory.",
          "parquet.page.size.check.estimate",
          "parquet.page.verify-checksum.enabled",
          "parquet.read.",
          "parquet.summary.metadata.level");

  /** Keys that may only spell out their default. */
  private static final Map<String, Set<String>> FIXED =
      Map.of(
          "parquet.bloom.filter.enabled", Set.of("false"),
          "parquet.column.statistics.enabled", Set.of("true"),
          "parquet.enable.bytestreamsplit", Set.of("false"),
          "parquet.size.statistics.enabled", Set.of("true"),
          "parquet.validation", Set.of("false"),
          "parquet.writer.version", Set.of("v1", "PARQUET_1_0"));

  private final Configuration conf;
  private final CompressionCodecName codec;
  private final long rowGroupBytes;
  private final int rowGroupRows;
  private final int pageRows;
  private final int pageBytes;
  private final int dictionaryBytes;
  private final int minCheckRows;
  private final int maxCheckRows;
  private final int indexBoundBytes;
  private final int chunkBoundBytes;
  private final int paddingBytes;
  private final OptionalInt zstdLevel;
  private final boolean checksums;

  /** Throws {@link IllegalArgumentException} if a value is not one that Sortie can follow. */
  ParquetSettings(Configuration conf) {
    this.conf = conf;
    int most = Integer.MAX_VALUE;
    codec = PageCodecs.named(conf.get(COMPRESSION, "UNCOMPRESSED"));
    rowGroupBytes = number(BLOCK_SIZE, 128 << 20, 1, Long.MAX_VALUE);
    rowGroupRows =
        ParquetLibrary.sparks().limitsRowGroupRows() ? count(BLOCK_ROWS, most, most) : most;
    pageRows = count(PAGE_ROW_COUNT_LIMIT, 20_000, most);
    pageBytes = count(PAGE_SIZE, 1 << 20, MAX_PAGE_BYTES);
    dictionaryBytes = count(DICTIONARY_PAGE_SIZE, 1 << 20, MAX_DICTIONARY_BYTES);
    minCheckRows = count(MIN_ROW_COUNT_FOR_PAGE_SIZE_CHECK, 100, most);
    maxCheckRows = count(MAX_ROW_COUNT_FOR_PAGE_SIZE_CHECK, 10_000, most);
    indexBoundBytes = count(COLUMN_INDEX_TRUNCATE_LENGTH, 64, most);
    chunkBoundBytes = count(STATISTICS_TRUNCATE_LENGTH, most, most);
    paddingBytes = (int) number(MAX_PADDING_BYTES, 8 << 20, 0, most);
    zstdLevel =
        conf.get(ZSTD_LEVEL) == null
            ? OptionalInt.empty()
            : OptionalInt.of((int) number(ZSTD_LEVEL, 0, -most, most));
    checksums = conf.getBoolean(PAGE_WRITE_CHECKSUM_ENABLED, true);
  }

  /** Says why a write with these settings needs Spark's writer, if it does. */
  public static Optional<String> refusal(Configuration conf) {
    if (!conf.get(LEGACY_FORMAT, "false").equalsIgnoreCase("false")) {
      return Optional.of(LEGACY_FORMAT + " is set");
    }
    for (var setting : new TreeMap<>(conf.getPropsWithPrefix(PREFIX)).entrySet()) {
      String key = PREFIX + setting.getKey();
      if (!allows(key, setting.getValue())) {
        // Not the value, which may be a key to encrypt with.
        return Optional.of(key + " is set");
      }
    }
    try {
      var unused = new ParquetSettings(conf);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private static boolean allows(String key, String value) {
    return FOLLOWED.contains(key)
        || IRRELEVANT.stream().anyMatch(key::startsWith)
        || FIXED.getOrDefault(key, Set.of()).contains(value)
        || (key.equals(WRITE_SUPPORT_CLASS) && value.equals(ParquetWriteSupport.class.getName()));
  }

  private int count(String key, int byDefault, int most) {
    return (int) number(key, byDefault, 1, most);
  }

  private long number(String key, long byDefault, long least, long most) {
    String rule = " is not a number from " + least + " to " + most;
    try {
      long value = conf.getLong(key, byDefault);
      if (value < least || value > most) {
        throw new IllegalArgumentException(key + rule);
      }
      return value;
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(key + rule, e);
    }
  }

  CompressionCodecName codec() {
    return codec;
  }

  FileLayout layout(List<LeafColumn> columns) {
    boolean snappy = codec == CompressionCodecName.SNAPPY;
    int shownChunkBytes = chunkBoundBytes == Integer.MAX_VALUE ? 0 : chunkBoundBytes;
    // Where a bound has no room for its first character, parquet-java stores it whole.
    boolean mayShowAll = Math.min(indexBoundBytes, chunkBoundBytes) < LONGEST_CHARACTER_BYTES;
    return new FileLayout(
        new PageLayout(columns, pageRows, pageBytes, minCheckRows, dictionaryBytes, snappy),
        conf.getBoolean(ENABLE_DICTIONARY, true),
        PageCodecs.compressor(codec, zstdLevel),
        rowGroupBytes,
        rowGroupRows,
        minCheckRows,
        maxCheckRows,
        mayShowAll
            ? Integer.MAX_VALUE
            : Math.max(DROPPED_BOUND_BYTES, Math.max(indexBoundBytes, shownChunkBytes)));
  }

  TargetFile target(String path) throws IOException {
    return new TargetFile(HadoopOutputFile.fromPath(new Path(path), conf));
  }

  ParquetFileWriter create(TargetFile target, MessageType schema) throws IOException {
    return new ParquetFileWriter(
        target,
        schema,
        ParquetFileWriter.Mode.CREATE,
        rowGroupBytes,
        paddingBytes,
        indexBoundBytes,
        chunkBoundBytes,
        checksums);
  }
}
