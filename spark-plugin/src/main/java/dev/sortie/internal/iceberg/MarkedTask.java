package dev.sortie.internal.iceberg;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.parquet.FileLayout;
import dev.sortie.internal.executor.WriteScope;
import dev.sortie.internal.parquet.FileTemplate;
import dev.sortie.internal.parquet.LeafColumns;
import dev.sortie.internal.parquet.PageCodecs;
import dev.sortie.internal.parquet.ParquetSettings;
import dev.sortie.internal.parquet.WrittenFields;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PageLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;

/** A task whose data files are Sortie's to write, and what those files share. */
final class MarkedTask {
  private static final ThreadLocal<MarkedTask> CURRENT = new ThreadLocal<>();
  private static final Pattern TRUNCATE = Pattern.compile("truncate\\((\\d+)\\)");
  private static final int MOST_CHARACTER_BYTES = 4;

  private final WriteScope scope;
  private final Map<FileKind, FileTemplate> templates = new HashMap<>();

  /** Spark 3.5.0 has no {@code TaskContext.isFailed}. */
  private volatile boolean failed;

  private record FileKind(
      StructType rows,
      List<LeafColumn> columns,
      StockAppender.PageSettings settings,
      int boundBytes) {}

  private MarkedTask(WriteScope scope) {
    this.scope = scope;
  }

  /** Marks this thread's task until it ends. */
  static void mark(
      BackendChoice backend, scala.collection.immutable.Map<String, SQLMetric> metrics) {
    TaskContext task = TaskContext.get();
    MarkedTask marked = new MarkedTask(new WriteScope(task, backend, metrics));
    CURRENT.set(marked);
    task.addTaskFailureListener((TaskFailureListener) (ended, cause) -> marked.failed = true);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> CURRENT.remove());
  }

  static Optional<MarkedTask> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  /** For an appender that has no refusal. */
  DataFileAppender replace(StockAppender stock, StructType rows, String location) {
    MessageType schema = stock.fileSchema();
    List<Integer> fields = IntStream.range(0, rows.size()).boxed().toList();
    List<LeafColumn> columns = LeafColumns.of(new WrittenFields(rows, fields), schema);
    List<ColumnDescriptor> stored = schema.getColumns();
    Map<Integer, LeafColumn> measured = new HashMap<>();
    int boundBytes = ParquetSettings.DROPPED_BOUND_BYTES;
    for (int i = 0; i < columns.size(); i++) {
      int fieldId = stored.get(i).getPrimitiveType().getId().intValue();
      String mode = stock.metricsMode(fieldId);
      if (!mode.equals("none")) {
        measured.put(fieldId, columns.get(i));
      }
      if (columns.get(i).conversion() == Conversion.BYTES) {
        boundBytes = Math.max(boundBytes, shownBytes(mode));
      }
    }
    var kind =
        new FileKind(
            rows, columns, stock.settings(), Math.max(boundBytes, stock.indexBoundBytes()));
    return new DataFileAppender(
        stock,
        templates.computeIfAbsent(kind, this::template),
        new FloatCounts(measured),
        location,
        () -> failed);
  }

  /** How much of a long bound decides what the manifest shows of it. */
  private static int shownBytes(String mode) {
    Matcher truncate = TRUNCATE.matcher(mode);
    if (truncate.matches()) {
      long bytes = MOST_CHARACTER_BYTES * (Long.parseLong(truncate.group(1)) + 1);
      return (int) Math.min(Integer.MAX_VALUE, bytes);
    }
    return mode.equals("none") || mode.equals("counts") ? 0 : Integer.MAX_VALUE;
  }

  private FileTemplate template(FileKind kind) {
    StockAppender.PageSettings settings = kind.settings;
    CompressionCodecName codec = PageCodecs.named(settings.codec());
    // parquet-java ends a page within a tenth of its size. An open page counts as plain values, so
    // with larger ones a file would seem to reach a small target that Iceberg's does not.
    int pageBytes = settings.pageBytes() - settings.pageBytes() / 10;
    var pages =
        new PageLayout(
            kind.columns,
            settings.pageRows(),
            pageBytes,
            settings.minCheckRows(),
            settings.dictionaryBytes(),
            codec == CompressionCodecName.SNAPPY);
    var layout =
        new FileLayout(
            pages,
            settings.dictionaries(),
            PageCodecs.compressor(codec, settings.zstdLevel()),
            settings.rowGroupBytes(),
            Integer.MAX_VALUE,
            settings.minCheckRows(),
            settings.maxCheckRows(),
            kind.boundBytes);
    return new FileTemplate(scope, kind.rows, layout, codec);
  }
}
