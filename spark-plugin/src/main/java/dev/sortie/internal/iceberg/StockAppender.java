package dev.sortie.internal.iceberg;

import static dev.sortie.internal.iceberg.IcebergVersion.PACKAGE;

import dev.sortie.internal.compat.ParquetCalls;
import dev.sortie.internal.compat.ParquetLibrary;
import dev.sortie.internal.compat.Probed;
import dev.sortie.internal.compat.Reflection;
import dev.sortie.internal.compat.Reflection.Invoker;
import dev.sortie.internal.parquet.ChunkWriter;
import dev.sortie.internal.parquet.PageCodecs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.types.StructType;

/**
 * The appender that Iceberg has built for a data file, and that gets no row. It knows the file's
 * schema and settings, opens it, and finds its manifest entry from the footer.
 */
final class StockAppender {
  private static final Probed<Optional<AppenderCalls>> CALLS =
      Probed.by(IcebergVersion.ifKnown(AppenderCalls::new));

  private final AppenderCalls calls = CALLS.get().orElseThrow();
  private final Object appender;

  /** All that decides how a file is cut and compressed. */
  record PageSettings(
      String codec,
      OptionalInt zstdLevel,
      long rowGroupBytes,
      int pageBytes,
      int pageRows,
      int dictionaryBytes,
      boolean dictionaries,
      int minCheckRows,
      int maxCheckRows) {}

  private static final class AppenderCalls {
    final Class<?> type;
    final ParquetLibrary library;
    final Map<String, Invoker> fields = new HashMap<>();
    final Map<String, Invoker> sizes = new HashMap<>();
    final Invoker codec;
    final Invoker hasDictionary;
    final Invoker open;
    final Invoker close;
    final Invoker length;
    final Invoker splitOffsets;
    final Invoker footer;
    final Invoker metricsMode;
    final Invoker newFieldMetrics;
    final Invoker metrics;
    final Invoker noMetrics;

    AppenderCalls(Reflection find) throws ReflectiveOperationException {
      type = find.type(PACKAGE + "parquet.ParquetWriter");
      Class<?> file = find.fieldType(type, "writer");
      Class<?> properties = find.fieldType(type, "props");
      Class<?> message = find.fieldType(type, "parquetSchema");
      Class<?> schema = find.type(PACKAGE + "Schema");
      Class<?> config = find.type(PACKAGE + "MetricsConfig");
      library = ParquetLibrary.of(find, file);
      fields.put(
          "columnIndexTruncateLength", find.field(type, "columnIndexTruncateLength", int.class));
      Map<String, Class<?>> wanted =
          Map.of(
              "schema", schema,
              "parquetSchema", message,
              "metadata", Map.class,
              "conf", Configuration.class,
              "props", properties,
              "targetRowGroupSize", long.class,
              "compressor", Object.class,
              "fileEncryptor", Object.class,
              "metricsConfig", config,
              "writer", AutoCloseable.class);
      for (var field : wanted.entrySet()) {
        fields.put(field.getKey(), find.field(type, field.getKey(), field.getValue()));
      }
      for (String size :
          List.of(
              "PageSizeThreshold",
              "PageRowCountLimit",
              "DictionaryPageSizeThreshold",
              "MinRowCountForPageSizeCheck",
              "MaxRowCountForPageSizeCheck")) {
        sizes.put(size, find.method(properties, "get" + size, int.class));
      }
      codec = find.method(find.fieldType(type, "compressor"), "getCodecName", Enum.class);
      hasDictionary =
          find.method(
              properties,
              "isDictionaryEnabled",
              boolean.class,
              ParquetCalls.type(find, file, "column.ColumnDescriptor"));
      open = find.hiddenMethod(type, "ensureWriterInitialized", void.class);
      Class<?> appender = find.type(PACKAGE + "io.FileAppender");
      close = find.method(appender, "close", void.class);
      length = find.method(appender, "length", long.class);
      splitOffsets = find.method(appender, "splitOffsets", List.class);
      Class<?> metadata = ParquetCalls.type(find, file, "hadoop.metadata.ParquetMetadata");
      footer = find.method(file, "getFooter", metadata);
      metricsMode =
          find.method(
              find.type(PACKAGE + "MetricsUtil"),
              "metricsMode",
              Object.class,
              schema,
              config,
              int.class);
      newFieldMetrics =
          find.constructor(
              find.type(PACKAGE + "FieldMetrics"),
              int.class,
              long.class,
              long.class,
              long.class,
              Object.class,
              Object.class,
              find.type(PACKAGE + "types.Type"));
      Class<?> result = find.type(PACKAGE + "Metrics");
      metrics =
          find.hiddenMethod(
              find.type(PACKAGE + "parquet.ParquetMetrics"),
              "metrics",
              result,
              schema,
              message,
              config,
              metadata,
              Stream.class);
      noMetrics = find.field(type, "EMPTY_METRICS", result);
    }
  }

  private StockAppender(Object appender) {
    this.appender = appender;
  }

  /** Empty for another kind, such as the one that shreds variants. */
  static Optional<StockAppender> of(Object appender) {
    return CALLS
        .get()
        .filter(calls -> calls.type == appender.getClass())
        .map(calls -> new StockAppender(appender));
  }

  static Optional<String> libraryRefusal() {
    return CALLS.get().flatMap(calls -> calls.library.refusal());
  }

  private Object field(String name) {
    return Objects.requireNonNull(calls.fields.get(name)).with(appender);
  }

  /** The plan has been asked the same, but a task may write to other tables than its plan's. */
  Optional<String> refusal(StructType rows) {
    if (field("fileEncryptor") != null) {
      return Optional.of("the file is encrypted");
    }
    Map<String, String> properties = new HashMap<>();
    conf()
        .getPropsWithPrefix("write.")
        .forEach((key, value) -> properties.put("write." + key, value));
    properties.put(WriteProperties.CODEC, codec());
    return libraryRefusal()
        .or(() -> WriteProperties.refusal(properties))
        .or(() -> IcebergSchemas.refusal(field("schema"), rows));
  }

  /** Hadoop's, with the properties of the table and of the write. */
  private Configuration conf() {
    return (Configuration) field("conf");
  }

  private String codec() {
    return ((Enum<?>) calls.codec.with(field("compressor"))).name();
  }

  PageSettings settings() {
    Object firstColumn = calls.library.calls().columns(field("parquetSchema")).get(0);
    boolean hasLevel = codec().equals("ZSTD") && conf().get(PageCodecs.ZSTD_LEVEL) != null;
    return new PageSettings(
        codec(),
        hasLevel ? OptionalInt.of(conf().getInt(PageCodecs.ZSTD_LEVEL, 0)) : OptionalInt.empty(),
        (Long) field("targetRowGroupSize"),
        size("PageSizeThreshold"),
        size("PageRowCountLimit"),
        size("DictionaryPageSizeThreshold"),
        (Boolean) calls.hasDictionary.with(field("props"), firstColumn),
        size("MinRowCountForPageSizeCheck"),
        size("MaxRowCountForPageSizeCheck"));
  }

  private int size(String name) {
    return (Integer) Objects.requireNonNull(calls.sizes.get(name)).with(field("props"));
  }

  /** The most that a column index shows of a bound. */
  int indexBoundBytes() {
    return (Integer) field("columnIndexTruncateLength");
  }

  /** In the classes of Spark's parquet-java. */
  MessageType fileSchema() {
    return MessageTypeParser.parseMessageType(field("parquetSchema").toString());
  }

  /** As a table's properties spell it, such as {@code truncate(16)}. */
  String metricsMode(int fieldId) {
    return calls.metricsMode.with(field("schema"), field("metricsConfig"), fieldId).toString();
  }

  /**
   * Closes the appender, which has made no file yet, and gives the way to that file. Iceberg
   * deletes the file of a failed task, so even one that is abandoned has its stream closed.
   */
  @SuppressWarnings("unchecked")
  ChunkWriter.Destination takeFile() {
    calls.close.with(appender);
    return new ChunkWriter.Destination(
        calls.library,
        field("parquetSchema"),
        (Map<String, String>) field("metadata"),
        () -> {
          calls.open.with(appender);
          return field("writer");
        },
        () -> {
          if (field("writer") instanceof AutoCloseable file) {
            file.close();
          }
        });
  }

  /** Of what is in the file so far. */
  long length() {
    return (Long) calls.length.with(appender);
  }

  Object splitOffsets() {
    return calls.splitOffsets.with(appender);
  }

  /** Of the finished file. */
  Object metrics(Stream<FloatCounts.FloatTally> floats) {
    Object schema = field("schema");
    return calls.metrics.with(
        schema,
        field("parquetSchema"),
        field("metricsConfig"),
        calls.footer.with(field("writer")),
        floats.map(
            tally ->
                calls.newFieldMetrics.with(
                    tally.fieldId(),
                    tally.entries(),
                    tally.nulls(),
                    tally.nans(),
                    tally.least(),
                    tally.greatest(),
                    IcebergSchemas.typeOf(schema, tally.fieldId()))));
  }

  Object metricsOfNoRows() {
    return calls.noMetrics.with();
  }
}
