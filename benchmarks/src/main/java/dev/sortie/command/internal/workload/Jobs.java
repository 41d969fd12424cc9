package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.data.GeneratedData;
import dev.sortie.command.internal.spark.Datasets;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.tera.TeraFormat;
import dev.sortie.command.internal.tera.TeraRecords;
import io.trino.tpch.TpchTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Makes the jobs of each workload, and their input if it is not there yet. */
public final class Jobs implements AutoCloseable {
  private static final List<OrderKey> BY_K = List.of(OrderKey.asc("k"));
  private static final List<OrderKey> BY_TIME = List.of(OrderKey.asc("ts"), OrderKey.asc("seq"));
  private static final List<OrderKey> BY_USER =
      List.of(OrderKey.asc("user_id"), OrderKey.asc("ts"));
  private static final List<OrderKey> BY_SHOP =
      List.of(OrderKey.asc("shop"), OrderKey.asc("posted"), OrderKey.asc("id"));

  /**
   * Where the input is, and how much of it there is.
   *
   * @param queries the numbers of the TPC-H queries to run
   * @param teraInput records to sort in place of generated ones
   * @param teraOutput where to keep them once sorted
   */
  public record InputSpec(
      String directory,
      long rows,
      double scale,
      long eventRows,
      List<Integer> queries,
      @Nullable String teraInput,
      @Nullable String teraOutput) {}

  public final InputSpec inputs;
  public final GeneratedData data;
  private final SparkSession spark;

  public Jobs(SparkSession spark, InputSpec inputs) {
    this.spark = spark;
    this.inputs = inputs;
    this.data = new GeneratedData(spark, inputs.directory(), inputs.rows(), inputs.scale());
  }

  /** The workload's jobs by name. Nothing is read or generated until one is asked for. */
  public Map<String, Supplier<Job>> of(Workload workload) {
    Map<String, Supplier<Job>> jobs = new LinkedHashMap<>();
    switch (workload) {
      case WIDE -> {
        for (String partitions : List.of("200", "4000")) {
          Map<String, String> settings = Map.of("spark.sql.shuffle.partitions", partitions);
          jobs.put("wide-" + partitions, () -> QueryJob.orderBy(data.wide(), BY_K).with(settings));
        }
      }
      case SMALL -> {
        for (int rows : List.of(1_000, 10_000, 100_000, 1_000_000)) {
          jobs.put("small-" + rows, () -> QueryJob.orderBy(data.longs(rows), BY_K));
        }
      }
      case TPCH -> {
        for (int query : inputs.queries()) {
          jobs.put(String.format(Locale.ROOT, "tpch-q%02d", query), () -> tpch(query));
        }
      }
      default -> jobs.put(workload.toString(), () -> single(workload));
    }
    return jobs;
  }

  public Folder scratch() {
    return data.output().child("sorted");
  }

  @Override
  public void close() {
    data.output().delete();
  }

  private Job single(Workload workload) {
    List<OrderKey> lineitemKeys = Workload.lineitemKeys();
    return switch (workload) {
      case LONGS -> QueryJob.orderBy(data.longs(), BY_K);
      case LINEITEM -> QueryJob.orderBy(data.lineitem(), lineitemKeys);
      case LONGS_WITHIN -> QueryJob.withinPartitions(data.longs(), BY_K);
      case LINEITEM_WITHIN -> QueryJob.withinPartitions(data.lineitem(), lineitemKeys);
      case COMMENT -> QueryJob.orderBy(data.lineitem(), List.of(OrderKey.asc("l_comment")));
      case WINDOW -> QueryJob.window(data.lineitem());
      case RUNNING -> QueryJob.running(data.lineitem());
      case JOIN -> QueryJob.join(data.lineitem());
      case TOPK -> new TopKJob(data.lineitem());
      case WRITE -> written(QueryJob.orderBy(data.longs(), BY_K));
      case EVENTS -> QueryJob.orderBy(events(), BY_TIME);
      case EVENTS_FILTERED ->
          QueryJob.orderBy(
              events().where("NOT bot OR amount > 100").selectExpr("*", "upper(country) region"),
              BY_TIME);
      case EVENTS_DEDUP -> QueryJob.deduplicate(events(), "event_id");
      case EVENTS_DEDUP_USERS -> QueryJob.deduplicate(events(), "user_id");
      case CSV -> QueryJob.orderBy(data.lineitemAsCsv(), lineitemKeys);
      case EVENTS_SESSIONS -> QueryJob.sessions(events());
      case EVENTS_MOVING -> QueryJob.moving(events());
      case WRITE_SESSIONS -> written(QueryJob.sessions(events()));
      case WRITE_DISTINCT -> written(QueryJob.distinct(events(), "event_id"));
      case WRITE_LATEST -> written(QueryJob.latest(events()));
      case WRITE_EVENTS -> written(QueryJob.orderBy(events(), BY_TIME));
      case WRITE_DEDUP -> written(QueryJob.deduplicate(events(), "event_id"));
      case WRITE_ZSTD ->
          written(
              QueryJob.orderBy(events(), BY_TIME)
                  .with(Map.of("spark.sql.parquet.compression.codec", "zstd")));
      case WRITE_LINEITEM -> written(QueryJob.orderBy(data.lineitem(), lineitemKeys));
      case WRITE_NESTED -> written(QueryJob.orderBy(data.reviews(inputs.eventRows() / 2), BY_SHOP));
      case SCAN_EVENTS ->
          new ScanJob(
              QueryJob.orderBy(events(), BY_TIME), data.output().child(workload.toString()));
      case SCAN_NESTED ->
          new ScanJob(
              QueryJob.orderBy(data.reviews(inputs.eventRows() / 2), BY_SHOP),
              data.output().child(workload.toString()));
      case WRITE_WIDE -> written(QueryJob.orderBy(data.wide(), BY_K));
      case WRITE_PARTITIONED -> new PartitionedWriteJob(events(), "day", scratch());
      case RECORDS -> QueryJob.orderBy(data.records(), BY_K);
      case TERASORT -> terasort();
      case TERASORT_SKEWED -> terasort(data.teraRecords(true), null);
      case ICEBERG ->
          new IcebergJob(data.lineitem(), lineitemKeys, data.output().child("iceberg"), "sorted");
      case ICEBERG_APPEND ->
          new IcebergAppendJob(events(), BY_USER, data.output().child("iceberg"));
      case ICEBERG_COMPACT ->
          new IcebergJob(events(), BY_USER, data.output().child("iceberg"), "compacted");
      case ICEBERG_ZORDER ->
          new ZOrderJob(
              events(),
              new IcebergTable(
                  events(), data.output().child("iceberg"), "clustered", ZOrderJob.FILES_PER_CORE));
      case DELTA_ZORDER ->
          new ZOrderJob(
              events(),
              new DeltaTable(events(), data.output().child("delta"), ZOrderJob.FILES_PER_CORE));
      case GLOBAL_RANK ->
          QueryJob.globalRank(data.lineitem())
              .with(Map.of("spark.sortie.rankIntoManyFiles", "true"));
      case WIDE, SMALL, TPCH -> throw new IllegalArgumentException(workload + " is a family");
    };
  }

  private Job written(QueryJob query) {
    return new WriteJob(query, GeneratedData.PARQUET, scratch(), null);
  }

  private Dataset<Row> events() {
    return data.events(inputs.eventRows());
  }

  private Job terasort() {
    Folder kept = inputs.teraOutput() == null ? null : Folder.of(spark, inputs.teraOutput());
    if (kept != null && kept.exists()) {
      throw new Failure("--tera-output must name a new folder, but " + kept + " exists");
    }
    return terasort(
        inputs.teraInput() == null
            ? data.teraRecords(false)
            : Datasets.reader(spark).format(TeraFormat.NAME).load(inputs.teraInput()),
        kept);
  }

  private Job terasort(Dataset<Row> records, @Nullable Folder kept) {
    return new WriteJob(
        QueryJob.orderBy(records, List.of(OrderKey.asc(TeraRecords.KEY))),
        TeraFormat.NAME,
        scratch(),
        kept);
  }

  private Job tpch(int query) {
    for (TpchTable<?> table : TpchTable.getTables()) {
      if (spark.sessionState().catalog().getTempView(table.getTableName()).isEmpty()) {
        data.tpch(table.getTableName()).createOrReplaceTempView(table.getTableName());
      }
    }
    return new TpchJob(spark, query);
  }
}
