package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.data.GeneratedData;
import dev.sortie.command.internal.spark.Datasets;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Digest;
import dev.sortie.command.internal.verify.Side;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** A query whose output is discarded, and is in the order of some keys. */
public final class QueryJob implements PortableJob {
  private final List<Dataset<Row>> scans;
  private final Supplier<Dataset<Row>> query;
  private final List<OrderKey> keys;
  private final boolean global;
  private final List<List<String>> checksummed;
  private final Dataset<Row> reference;
  private Map<String, String> settings = Map.of();
  private @Nullable Digest expected;

  /** Whether the result may be any of the input's rows that have the checksummed values. */
  private boolean picksRows;

  /**
   * @param query makes the query anew, since a Dataset keeps the plan of the side that first ran it
   * @param reference has the rows that the query must give, in any order
   */
  private QueryJob(
      List<Dataset<Row>> scans,
      Supplier<Dataset<Row>> query,
      List<OrderKey> keys,
      boolean global,
      Dataset<Row> reference,
      List<List<String>> checksummed) {
    this.scans = scans;
    this.query = query;
    this.keys = keys;
    this.global = global;
    this.reference = reference;
    this.checksummed = checksummed;
  }

  public static QueryJob orderBy(Dataset<Row> input, List<OrderKey> keys) {
    return new QueryJob(
        List.of(input),
        () -> input.orderBy(OrderKey.orders(keys)),
        keys,
        true,
        input,
        Digest.allColumns(input));
  }

  static QueryJob withinPartitions(Dataset<Row> input, List<OrderKey> keys) {
    return new QueryJob(
        List.of(input),
        () -> input.sortWithinPartitions(OrderKey.orders(keys)),
        keys,
        false,
        input,
        Digest.allColumns(input));
  }

  static QueryJob window(Dataset<Row> lineitem) {
    Dataset<Row> input = windowed(lineitem);
    Supplier<Dataset<Row>> query =
        () ->
            input.selectExpr(
                "*", "row_number() OVER (PARTITION BY l_suppkey ORDER BY l_shipdate) n");
    // Tied rows may swap numbers, so the price and the number have separate checksums.
    List<List<String>> checksummed =
        List.of(List.of(input.columns()), List.of("l_suppkey", "l_shipdate", "n"));
    List<OrderKey> keys = List.of(OrderKey.asc("l_suppkey"), OrderKey.asc("l_shipdate"));
    return new QueryJob(List.of(input), query, keys, false, query.get(), checksummed);
  }

  static QueryJob globalRank(Dataset<Row> lineitem) {
    Dataset<Row> input = windowed(lineitem);
    return repeatable(
        input,
        () -> input.selectExpr("*", "rank() OVER (ORDER BY l_extendedprice) r"),
        "l_extendedprice");
  }

  private static Dataset<Row> windowed(Dataset<Row> lineitem) {
    return lineitem.select("l_suppkey", "l_shipdate", "l_extendedprice");
  }

  static QueryJob join(Dataset<Row> lineitem) {
    String[] on = {"l_orderkey", "l_linenumber"};
    Dataset<Row> left = lineitem.select(on[0], on[1], "l_partkey");
    Dataset<Row> right = lineitem.select(on[0], on[1], "l_extendedprice");
    // The key is unique, so the join puts each row back together.
    Dataset<Row> reference = lineitem.select(on[0], on[1], "l_partkey", "l_extendedprice");
    List<OrderKey> keys = Stream.of(on).map(OrderKey::asc).toList();
    return new QueryJob(
        List.of(left, right),
        () -> left.hint("merge").join(right, on),
        keys,
        false,
        reference,
        Digest.allColumns(reference));
  }

  /** The latest row for each value of a column. */
  static QueryJob deduplicate(Dataset<Row> events, String column) {
    return repeatable(
        events,
        () ->
            events
                .selectExpr(
                    "*", "row_number() OVER (PARTITION BY " + column + " ORDER BY ts DESC, seq) n")
                .where("n = 1")
                .drop("n"),
        column);
  }

  /** Each event, with the time of its user's previous one and their spending so far. */
  static QueryJob sessions(Dataset<Row> events) {
    String byUser = " OVER (PARTITION BY user_id ORDER BY ts, seq) ";
    return repeatable(
        events,
        () ->
            events.selectExpr(
                "*", "lag(ts)" + byUser + "previous", "sum(amount)" + byUser + "spent"),
        "user_id",
        "ts",
        "seq");
  }

  /** A supplier's sales so far, and the day of the one before. Tied rows are equal. */
  static QueryJob running(Dataset<Row> lineitem) {
    Dataset<Row> input = windowed(lineitem);
    String bySupplier = " OVER (PARTITION BY l_suppkey ORDER BY l_shipdate, l_extendedprice) ";
    return repeatable(
        input,
        () ->
            input.selectExpr(
                "*",
                "sum(l_extendedprice)" + bySupplier + "sold",
                "lag(l_shipdate)" + bySupplier + "previous"),
        input.columns());
  }

  /** Two functions of a sliding frame. The result lacks the window's keys, so it shows no order. */
  static QueryJob moving(Dataset<Row> events) {
    Dataset<Row> input = events.select("seq", "user_id", "ts", "amount", "latitude");
    String recent = " OVER (PARTITION BY pmod(user_id, 500) ORDER BY ts, seq ROWS 100 PRECEDING) ";
    return repeatable(
        input,
        () ->
            input.selectExpr(
                "seq",
                "user_id",
                "max(latitude)" + recent + "north",
                "avg(amount)" + recent + "usual"));
  }

  /** The latest row of each event, by an aggregate. */
  static QueryJob latest(Dataset<Row> events) {
    return repeatable(
        events,
        () ->
            events
                .groupBy("event_id")
                .agg(functions.expr("max_by(struct(*), seq) latest"))
                .select("latest.*"),
        "event_id");
  }

  /** Any one row for each value of a column. Stock Spark's choice changes from run to run. */
  static QueryJob distinct(Dataset<Row> input, String column) {
    Supplier<Dataset<Row>> query = () -> input.dropDuplicates(column);
    QueryJob job =
        new QueryJob(
            List.of(input),
            query,
            List.of(OrderKey.asc(column)),
            false,
            query.get(),
            List.of(List.of(column)));
    job.picksRows = true;
    return job;
  }

  /**
   * For queries whose values do not depend on the order of ties, so that every side must give stock
   * Spark's rows.
   */
  private static QueryJob repeatable(
      Dataset<Row> input, Supplier<Dataset<Row>> query, String... orderedBy) {
    Dataset<Row> reference = query.get();
    List<OrderKey> keys = Stream.of(orderedBy).map(OrderKey::asc).toList();
    return new QueryJob(
        List.of(input), query, keys, false, reference, Digest.allColumns(reference));
  }

  QueryJob with(Map<String, String> sessionSettings) {
    settings = sessionSettings;
    return this;
  }

  /** The first table that the query reads. */
  Dataset<Row> input() {
    return scans.get(0);
  }

  Dataset<Row> result() {
    return query.get();
  }

  List<OrderKey> keys() {
    return keys;
  }

  @Override
  public List<OrderKey> totalOrder() {
    return global ? keys : List.of();
  }

  @Override
  public String[] inputFiles() {
    return reference.inputFiles();
  }

  @Override
  public Map<String, String> settings() {
    return settings;
  }

  @Override
  public void runFloor() {
    scans.forEach(Datasets::discard);
  }

  @Override
  public void run() {
    Datasets.discard(query.get());
  }

  @Override
  public void verify(Side side) {
    Dataset<Row> result = query.get();
    Digest wanted = expected();
    side.select(result.sparkSession());
    Digest.of(result, keys, checksummed).check(wanted, global, side.title);
    side.checkRan(List.of(result.queryExecution().executedPlan()), true);
  }

  @Override
  public void checkOutput(Folder output, Side writer) {
    checkFiles(GeneratedData.PARQUET, List.of(output.toString()), totalOrder(), writer);
  }

  /** Fails unless these files or folders, read in order of name, hold the query's result. */
  void checkFiles(String format, List<String> paths, Side writer) {
    checkFiles(format, paths, keys, writer);
  }

  private void checkFiles(String format, List<String> paths, List<OrderKey> order, Side writer) {
    Side.STOCK.select(reference.sparkSession());
    Dataset<Row> written =
        Datasets.reader(reference.sparkSession())
            .schema(reference.schema())
            .format(format)
            .load(paths.toArray(String[]::new));
    Digest.ofFiles(written, order, checksummed).check(expected(), global, writer.title);
    if (picksRows && !hashes(written).except(hashes(input())).isEmpty()) {
      throw new Failure(writer.title + " wrote a row that is not in its input");
    }
  }

  private static Dataset<Row> hashes(Dataset<Row> rows) {
    return rows.selectExpr("xxhash64(*)");
  }

  /** The digest of the reference, by stock Spark. */
  public Digest expected() {
    if (expected == null) {
      Side.STOCK.select(reference.sparkSession());
      expected = Digest.of(reference, keys, checksummed);
    }
    return expected;
  }
}
