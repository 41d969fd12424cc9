package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.data.GeneratedData;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A query of one table that is written to files. Its floor is the plain copy of the table. */
final class WriteJob implements PortableJob {
  private final QueryJob query;
  private final String format;
  private final Folder scratch;
  private @Nullable Folder kept;

  /**
   * @param kept where Sortie's first verified run leaves its output, if anywhere
   */
  WriteJob(QueryJob query, String format, Folder scratch, @Nullable Folder kept) {
    this.query = query;
    this.format = format;
    this.scratch = scratch;
    this.kept = kept;
  }

  @Override
  public Map<String, String> settings() {
    return query.settings();
  }

  @Override
  public Optional<Folder> parquetOutput() {
    return format.equals(GeneratedData.PARQUET) ? Optional.of(scratch) : Optional.empty();
  }

  @Override
  public void reset() {
    scratch.delete();
  }

  @Override
  public void runFloor() {
    write(query.input(), scratch);
  }

  @Override
  public void run() {
    write(query.result(), scratch);
  }

  @Override
  public void verify(Side side) {
    Folder output = kept != null && side.isSortie() ? kept : scratch;
    if (output.equals(kept)) {
      System.err.println("Keeping the output of " + side.title + " in " + kept);
      kept = null;
    }
    SparkSession spark = query.input().sparkSession();
    side.runChecked(spark, () -> write(query.result(), output), parquetOutput());
    query.checkFiles(format, List.of(output.toString()), side);
  }

  @Override
  public String[] inputFiles() {
    return query.inputFiles();
  }

  @Override
  public List<OrderKey> totalOrder() {
    return query.totalOrder();
  }

  @Override
  public void checkOutput(Folder output, Side writer) {
    query.checkOutput(output, writer);
  }

  private void write(Dataset<Row> rows, Folder output) {
    rows.write().format(format).save(output.toString());
  }
}
