package dev.sortie.internal.parquet;

import dev.sortie.internal.compat.ParquetLibrary;
import dev.sortie.internal.executor.WriteScope;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;

/** Opens one task's files for Spark's own Parquet source. */
public final class ParquetFiles {
  private final ParquetSettings settings;
  private final WriteSupport.WriteContext file;
  private final FileTemplate template;
  private final CalendarRebase rebase;

  /** The configuration is the job's, as {@code ParquetFileFormat.prepareWrite} has left it. */
  public ParquetFiles(Configuration conf, WrittenFields fields, WriteScope scope) {
    file = new ParquetWriteSupport().init(conf);
    settings = new ParquetSettings(conf);
    List<LeafColumn> columns = LeafColumns.of(fields, file.getSchema());
    template = new FileTemplate(scope, fields.row(), settings.layout(columns), settings.codec());
    boolean int96 =
        columns.stream().anyMatch(column -> column.conversion() == Conversion.MICROS_TO_INT96);
    rebase = new CalendarRebase(fields, int96);
  }

  public OutputWriter open(String path) throws IOException {
    TargetFile target = settings.target(path);
    ParquetFileWriter writer = settings.create(target, file.getSchema());
    writer.start();
    ParquetLibrary library = ParquetLibrary.sparks();
    var destination =
        new ChunkWriter.Destination(
            library,
            file.getSchema(),
            file.getExtraMetaData(),
            () -> writer,
            () -> library.calls().abandon(writer, target));
    return new RowFileWriter(template, path, destination, rebase::apply);
  }
}
