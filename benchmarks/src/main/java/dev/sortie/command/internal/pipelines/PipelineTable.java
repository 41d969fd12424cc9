package dev.sortie.command.internal.pipelines;

import dev.sortie.command.internal.spark.Folder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/**
 * A shape of rows. All have the {@link #KEYS}, so that any job can read any table. In a column's
 * SQL, {@code :any} is a random long of its own.
 */
enum PipelineTable {
  READINGS("parquet", 2.4, List.of()),
  ORDERS("parquet", 1, orders()),
  REQUESTS("parquet", 0.6, requests()),
  CARTS(
      "parquet",
      0.5,
      List.of(
          "concat('shop-', pmod(:any, 4000)) label",
          "transform(sequence(0, int(pmod(:any, 5))), i -> named_struct('sku', concat('SKU',"
              + " pmod(xxhash64(:any, i), 50000)), 'count', int(pmod(xxhash64(:any, i, 1), 9)),"
              + " 'price', pmod(xxhash64(:any, i, 2), 9000) / 100D)) lines",
          "map('channel', elt(1 + int(pmod(:any, 3)), 'web', 'app', 'till'), 'coupon',"
              + " hex(pmod(:any, 99999))) tags",
          "named_struct('city', concat('City ', pmod(:any, 900)), 'zip', int(pmod(:any, 99999)))"
              + " address")),
  FEATURES("parquet", 0.25, features()),
  ORDERS_CSV("csv", 0.5, orders()),
  REQUESTS_JSON("json", 0.35, requests());

  static final List<String> KEYS = List.of("id", "item", "owner", "ts", "day", "amount");

  private static final int FILES_PER_CORE = 4;

  private final String format;

  /** Against the other tables, so that all take about as long to sort. */
  private final double relativeRows;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<String> payload;

  PipelineTable(String format, double relativeRows, List<String> payload) {
    this.format = format;
    this.relativeRows = relativeRows;
    this.payload = List.copyOf(payload);
  }

  private static List<String> orders() {
    return List.of(
        "concat('Customer#', lpad(pmod(:any, 200000), 9, '0')) label",
        "elt(1 + int(pmod(:any, 4)), 'OPEN', 'PAID', 'SHIPPED', 'RETURNED') status",
        "int(pmod(:any, 50)) quantity",
        "CAST(pmod(:any, 3000) / 100 AS decimal(9, 2)) tax",
        "date_add(DATE'2020-01-01', int(pmod(:any, 2000))) due",
        "IF(pmod(:any, 4) = 0, NULL, concat('via depot ', pmod(:any, 700), ' ref ',"
            + " hex(pmod(:any, 9999999)))) note",
        "pmod(:any, 25) region",
        "pmod(:any, 2) = 0 gift");
  }

  private static List<String> requests() {
    return List.of(
        "concat('/api/v2/accounts/', pmod(:any, 80000), '/items?page=', pmod(:any, 30)) label",
        "concat(hex(:any), hex(:any + 1)) trace",
        "concat('10.', pmod(:any, 200), '.', pmod(:any, 251), '.', pmod(:any, 241)) client",
        "concat('okhttp/4.', pmod(:any, 12), ' (Android; build stable; region eu-west) sdk') agent",
        "concat('level=INFO worker=', pmod(:any, 64), ' msg=request finished upstream=cache-',"
            + " pmod(:any, 17), ' took=', pmod(:any, 5000), 'ms session=', hex(:any),"
            + " repeat(' retry=none', int(pmod(:any, 12)))) message",
        "int(200 + 100 * pmod(:any, 4)) code");
  }

  private static List<String> features() {
    List<String> kinds =
        List.of(
            "pmod(:any, 100000) / 64D",
            "int(pmod(:any, 300))",
            "IF(pmod(:any, 3) = 0, NULL, pmod(:any, 10000000))",
            "concat('v', pmod(:any, 40))");
    List<String> columns = new ArrayList<>(List.of("concat('model-', pmod(:any, 9000)) label"));
    IntStream.range(0, 64).forEach(i -> columns.add(kinds.get(i % kinds.size()) + " f" + i));
    return columns;
  }

  List<String> payloadNames() {
    return payload.stream().map(sql -> sql.substring(sql.lastIndexOf(' ') + 1)).toList();
  }

  boolean isText() {
    return !format.equals("parquet");
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Makes the files unless they are there, and gives them a view of this name. */
  void register(SparkSession spark, Folder data, long size) {
    long rows = (long) (size * relativeRows);
    int files = FILES_PER_CORE * spark.sparkContext().defaultParallelism();
    Folder folder = data.child("pipeline-%s-%d-rows-%d-files".formatted(label(), rows, files));
    Dataset<Row> generated = generate(spark, rows, files);
    if (!folder.child("_SUCCESS").exists()) {
      generated.write().mode(SaveMode.Overwrite).format(format).save(folder.toString());
    }
    spark
        .read()
        .format(format)
        .schema(generated.schema())
        .load(folder.toString())
        .createOrReplaceTempView(name());
  }

  private Dataset<Row> generate(SparkSession spark, long rows, int files) {
    List<String> columns =
        new ArrayList<>(
            List.of(
                "pmod(:any, " + (1L << 52) + ") id",
                "pmod(:any, " + rows * 3 / 4 + ") item",
                "int(pmod(:any, " + (1 + rows / 30) + ")) owner",
                "timestamp_seconds(1600000000 + pmod(xxhash64(id), 600000)) ts",
                "date_from_unix_date(int(18518 + pmod(xxhash64(id), 600000) div 86400)) day",
                "CAST(pmod(:any, 500000) / 100 AS decimal(10, 2)) amount"));
    columns.addAll(payload);
    return spark
        .range(0, rows, 1, files)
        .selectExpr(
            IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).replace(":any", "xxhash64(id, " + i + ")"))
                .toArray(String[]::new));
  }
}
