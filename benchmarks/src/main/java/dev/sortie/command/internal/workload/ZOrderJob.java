package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.verify.Digest;
import dev.sortie.command.internal.verify.Side;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Clusters a table of events by user and time. Its floor is the rewrite in no order. */
final class ZOrderJob implements Job {
  /** Enough that clustering shows. */
  static final int FILES_PER_CORE = 8;

  private static final List<String> COLUMNS = List.of("user_id", "ts");

  /** Files end where a random sample says, so two runs of stock Spark differ too. */
  private static final double TOLERATED_RATIO = 1.25;

  private final Dataset<Row> input;
  private final RewrittenTable table;
  private double stockShare;

  ZOrderJob(Dataset<Row> input, RewrittenTable table) {
    this.input = input;
    this.table = table;
  }

  @Override
  public Optional<Folder> parquetOutput() {
    return table.output();
  }

  @Override
  public void reset() {
    table.restore();
  }

  @Override
  public void runFloor() {
    table.copy();
  }

  @Override
  public void run() {
    table.zOrder(COLUMNS);
  }

  @Override
  public void verify(Side side) {
    SparkSession spark = input.sparkSession();
    if (side != Side.STOCK && stockShare == 0) {
      verify(Side.STOCK);
      reset();
    }
    side.select(spark);
    side.runChecked(spark, this::run, parquetOutput());
    Side.STOCK.select(spark);
    digest(table.rows()).check(digest(input), false, side.title);
    double share = shareReadForOneValue();
    String finding =
        String.format(
            Locale.ROOT, "with %s, a look-up reads %.1f%% of the rows", side.title, 100 * share);
    System.err.println("  " + finding);
    if (side == Side.STOCK) {
      stockShare = share;
    } else if (share > TOLERATED_RATIO * stockShare) {
      throw new Failure("the files cluster worse than stock Spark's: " + finding);
    }
  }

  private Digest digest(Dataset<Row> rows) {
    return Digest.of(rows, List.of(), Digest.allColumns(input));
  }

  /** The share of the rows that are in files whose bounds hold a random value of either column. */
  private double shareReadForOneValue() {
    return COLUMNS.stream().mapToDouble(this::shareRead).average().orElseThrow();
  }

  private double shareRead(String column) {
    List<Row> files =
        table
            .rows()
            .selectExpr(table.file() + " file", "double(" + column + ") v")
            .groupBy("file")
            .agg(functions.min("v"), functions.max("v"), functions.count("*"))
            .collectAsList();
    DoubleSummaryStatistics all =
        files.stream()
            .flatMap(file -> Stream.of(file.getDouble(1), file.getDouble(2)))
            .mapToDouble(Double::doubleValue)
            .summaryStatistics();
    return files.stream()
            .mapToDouble(file -> (file.getDouble(2) - file.getDouble(1)) * (double) file.getLong(3))
            .sum()
        / (all.getMax() - all.getMin())
        / (double) files.stream().mapToLong(file -> file.getLong(3)).sum();
  }
}
