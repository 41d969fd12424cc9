package dev.sortie.assess.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On the logs of one job, run without Sortie and with it. */
class AssessCommandTest extends CommandFixture {
  private static final String ORDERED = "sorts <script>alert(1)</script> with password='hunter2'";
  private static final String SUMMED = "sums";
  private static final String TURNED_OFF = "turned off";

  @TempDir static Path logs;
  @TempDir static Path outputs;

  @BeforeAll
  static void runTheJob() throws IOException {
    runJob(
        "stock", Map.of("spark.eventLog.rolling.enabled", false, "spark.eventLog.compress", false));
    runJob(
        "sortie",
        Map.of("spark.plugins", "dev.sortie.SortiePlugin", "spark.sortie.backend", "cpu"));
  }

  private static void runJob(String name, Map<String, Object> settings) throws IOException {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .appName(name)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "OFF")
            .config("spark.sql.shuffle.partitions", 4)
            .config("spark.sql.warehouse.dir", outputs.resolve("tables").toString())
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.dir", Files.createDirectory(logs.resolve(name)).toString())
            .config(settings)
            .getOrCreate()) {
      run(spark, SUMMED, "SELECT sum(id) FROM range(1000)");
      for (int rows : List.of(300_000, 300_001)) {
        run(spark, ORDERED, "SELECT xxhash64(id) k FROM range(" + rows + ") ORDER BY k");
      }
      runPipeline(spark, "out_" + name);
      spark.conf().set("spark.sortie.enabled", false);
      run(spark, TURNED_OFF, "SELECT id FROM range(99) SORT BY -id");
    }
  }

  /** Its steps write to a folder and a table of the given name, and read them. */
  private static void runPipeline(SparkSession spark, String output) {
    String files = outputs.resolve(output).toString();
    Dataset<Row> rows = spark.sql("SELECT id, id % 999 g, string(id) s FROM range(20000)");
    spark.sparkContext().setJobDescription("sessions");
    rows.selectExpr("*", "sum(id) OVER (PARTITION BY g ORDER BY id ROWS 9 PRECEDING) recent")
        .write()
        .parquet(files);
    spark.sparkContext().setJobDescription("distinct");
    rows.dropDuplicates("g").write().saveAsTable(output);
    spark.sparkContext().setJobDescription("spread");
    rows.selectExpr("stddev(id) OVER (PARTITION BY g) spread")
        .write()
        .option("compression", "gzip")
        .parquet(files + "_spread");
    run(
        spark,
        "latest",
        "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY g ORDER BY id) n FROM %s) WHERE n < 3"
            .formatted(output));
    run(spark, "median", "SELECT id % 999, median(id) FROM range(9999) GROUP BY 1");
    spark.sparkContext().setJobDescription("from an RDD");
    spark.createDataFrame(rows.sortWithinPartitions("s").rdd(), rows.schema()).count();
    run(spark, "only " + output, "SELECT id AS " + output + " FROM range(99999)");
  }

  private static void run(SparkSession spark, String description, String sql) {
    spark.sparkContext().setJobDescription(description);
    spark.sql(sql).write().format("noop").mode("append").save();
  }

  private static Path stockLog() throws IOException {
    try (Stream<Path> files = Files.list(logs.resolve("stock"))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("local"))
          .findAny()
          .get();
    }
  }

  private static JsonNode query(JsonNode found, String description) {
    for (JsonNode query : found.at("/applications/0/queries")) {
      if (query.path("description").asText().equals(description)) {
        return query;
      }
    }
    throw new AssertionError(description + " is not in " + found);
  }

  /** The first word of each operator that has such a verdict. */
  private static List<String> operators(JsonNode query, String verdict) {
    List<String> names = new ArrayList<>();
    for (JsonNode sort : query.path("sorts")) {
      if (sort.path("verdict").asText().startsWith(verdict)) {
        names.add(sort.path("operator").asText().split("[ (]", 2)[0]);
      }
    }
    return names;
  }

  @Test
  void ranksStockSparksQueriesAndShowsTheSortsBehindEach() throws IOException {
    JsonNode found = json(logs, "--top", 20);
    JsonNode applications = found.path("applications");
    assertEquals(List.of(), errors);
    assertEquals("stock", applications.path(0).path("name").asText());
    List<Double> savings = new ArrayList<>();
    for (JsonNode query : applications.at("/0/queries")) {
      savings.add(Math.max(0, query.at("/estimate/cpuSavedSeconds/likeliest").asDouble()));
    }
    assertEquals(savings.stream().sorted(Comparator.reverseOrder()).toList(), savings);
    JsonNode first = query(found, ORDERED.replace("'hunter2'", "*********(redacted)"));
    assertEquals(2, first.path("runs").asInt());
    double onCpu = first.at("/estimate/cpuSavedSeconds/likeliest").asDouble();
    assertTrue(onCpu > 0, first::toString);
    assertTrue(first.at("/estimate/gpuSavedSeconds/likeliest").asDouble() > onCpu);
    assertEquals(List.of("READS_ONLY_KEYS", "NONE", "NONE"), first.findValuesAsText("sampling"));
    assertPrinted(
        "Exchange rangepartitioning(k ASC NULLS FIRST, 4), ENSURE_REQUIREMENTS: 300,00",
        "Sortie would take it",
        "would gain nothing: it does not sort");
  }

  @Test
  void reportsWhatSortieTookAndLeft() {
    assertEquals(0, assess(logs.resolve("sortie"), "--top", 20));
    assertPrinted(
        "ran on Sortie",
        "SortieSort [k ASC NULLS FIRST]: 300,00",
        "taken by Sortie, on the CPU",
        "99 rows; left to Spark, because spark.sortie.enabled was false");
  }

  @Test
  void reportsSpillAndGpuFaults() throws IOException {
    String metrics =
        "[{'name':'runs on the CPU','accumulatorId':1},{'name':'runs on the GPU','accumulatorId':2},"
            + "{'name':'GPU faults','accumulatorId':3},{'name':'spill size','accumulatorId':4}]";
    String updates =
        "{'ID':1,'Update':'1','Metadata':'sql'},{'ID':2,'Update':'5','Metadata':'sql'},"
            + "{'ID':3,'Update':'1','Metadata':'sql'},{'ID':4,'Update':'4096','Metadata':'sql'}";
    String events =
        """
        {'Event':'SparkListenerSQLExecutionStart','executionId':0,'sparkPlanInfo':{'nodeName':'SortieSort','metrics':%s}}
        {'Event':'SparkListenerJobStart','Stage IDs':[0],'Properties':{'spark.sql.execution.id':'0'}}
        {'Event':'SparkListenerTaskEnd','Stage ID':0,'Task Info':{'Accumulables':[%s]}}
        """
            .formatted(metrics, updates);
    assertEquals(0, assess(Files.writeString(folder.resolve("log"), events.replace('\'', '"'))));
    assertPrinted("in 5 runs on the GPU and 1 on the CPU; spilled 4.0 KiB; GPU faults: 1");
  }

  @Test
  void knowsWhichWindowsLimitsAndWritersSortieWouldTake() throws IOException {
    JsonNode found = json(logs.resolve("stock"), "--top", 20);
    String taken = "Sortie would take it";
    JsonNode sessions = query(found, "sessions");
    assertEquals(List.of("Parquet", "Window", "Sort", "Exchange"), operators(sessions, taken));
    assertEquals(200_000, sessions.at("/stages/1/taken/FRAME_ROWS").asDouble());
    assertEquals(80_000, sessions.at("/stages/1/taken/VALUES_WRITTEN").asDouble());
    assertFalse(sessions.path("limit").asText().isEmpty());
    assertEquals(
        List.of("Parquet", "SortAggregate", "Sort", "Exchange", "SortAggregate", "Sort"),
        operators(query(found, "distinct"), taken));
    assertTrue(operators(query(found, "latest"), taken).contains("WindowGroupLimit"));

    JsonNode spread = query(found, "spread");
    assertEquals(List.of("Sort", "Exchange"), operators(spread, taken));
    assertTrue(spread.at("/stages/1/taken/VALUES_WRITTEN").isMissingNode());
    assertPrinted("Window [sum(id) AS recent], [g], [id ASC NULLS FIRST]: 20,000 rows");
    assertPrinted("Sortie does not compute stddev", "Sortie's writer has no gzip");
  }

  @Test
  void reportsTheWindowsLimitsAndWritersThatSortieTook() throws IOException {
    JsonNode found = json(logs.resolve("sortie"), "--top", 20);
    String taken = "taken by Sortie";
    assertEquals(
        List.of("SortieWriteFiles", "SortieWindow", "SortieSort", "SortieExchange"),
        operators(query(found, "sessions"), taken));
    assertEquals(
        List.of("SortieWriteFiles", "SortieGroupLimit", "SortieExchange", "SortieGroupLimit"),
        operators(query(found, "distinct"), taken));
    assertEquals(List.of("Parquet", "Window"), operators(query(found, "spread"), "left to Spark"));
    assertPrinted("SortieWriteFiles: 20,000 rows; taken by Sortie, on the CPU");
  }

  @Test
  void cannotSeeTheSortsOfAMedianOrOfAnRdd() throws IOException {
    JsonNode found = json(logs.resolve("stock"), "--top", 20);
    for (String description : List.of("median", "from an RDD")) {
      assertEquals(
          "shows no gain in what can be seen", query(found, description).path("remark").asText());
    }
    assertPrinted(
        "cannot see the sort that an aggregate fell back on",
        "cannot see the sort inside median",
        "cannot see into the RDD that it reads",
        "cannot see a sort that its tasks ran");
    assertEquals(0, query(found, "sessions").path("cannotSee").size());
  }

  @Test
  void matchesQueriesWhereverTheyWriteAndListsTheRest() throws IOException {
    JsonNode found = json(logs.resolve("stock"), "--after", logs.resolve("sortie"));
    List<String> matched = found.path("changes").findValuesAsText("description");
    assertTrue(
        matched.containsAll(
            List.of(SUMMED, TURNED_OFF, "sessions", "distinct", "spread", "latest")),
        matched::toString);
    assertEquals(9, matched.size());
    assertEquals(2, found.path("unmatchedQueries").asInt());
    Map<String, String> sides = new HashMap<>();
    for (JsonNode query : found.path("unmatched")) {
      sides.put(query.path("description").asText(), query.path("side").asText());
    }
    assertEquals(Map.of("only out_stock", "before", "only out_sortie", "after"), sides);
    assertPrinted("Measured change", "could not be matched", "before  only out_stock");
  }

  @Test
  void theJsonKeepsTheFieldsOfItsFirstRelease() throws IOException {
    JsonNode found = json(logs.resolve("stock"), "--after", logs.resolve("sortie"));
    assertEquals(1, found.path("formatVersion").asInt());
    assertFields(found, "applications changes unmatchedQueries warnings");
    assertFields(
        found.at("/changes/0"),
        "fingerprint description taskSecondsBefore taskSecondsAfter secondsBefore secondsAfter"
            + " speedUp expectedSpeedUp/low expectedSpeedUp/high");
    JsonNode application = found.at("/applications/0");
    assertFields(
        application,
        "id name log sparkVersion ranOnSortie remark queryRuns spillBytes gpuFaults queries");
    JsonNode query = query(found, "sessions");
    assertFields(
        query,
        "fingerprint description remark ranOnSortie usedGpu runs medianTaskSeconds medianSeconds"
            + " spillBytes gpuFaults");
    assertFields(query.at("/sorts/0"), "operator verdict rows spillBytes gpuFaults");
    assertFields(
        query.at("/stages/0"),
        "taskSeconds sampling work/ROWS_SHUFFLED work/BYTES_SHUFFLED work/SHUFFLE_BLOCKS work/TASKS");
    assertFields(
        query.at("/stages/1/work"),
        "ROWS_FETCHED BYTES_FETCHED ROWS_SORTED BYTES_SORTED ROWS_WRITTEN BYTES_WRITTEN");
    for (JsonNode estimate : List.of(application.path("estimate"), query.path("estimate"))) {
      assertFields(estimate, "taskSeconds");
      for (String range : "cpuSavedSeconds gpuSavedSeconds cpuSpeedUp gpuSpeedUp".split(" ", -1)) {
        assertFields(estimate.path(range), "low high");
      }
    }
  }

  private static void assertFields(JsonNode object, String paths) {
    for (String path : paths.split(" ", -1)) {
      assertFalse(object.at("/" + path).isMissingNode(), () -> path + " in " + object);
    }
  }

  @Test
  void thePageKeepsTextAsTextAndShowsNoSecret() throws IOException {
    Path page = folder.resolve("page.html");
    String found = json(logs, "--html", page).toString();
    String html = Files.readString(page);
    assertTrue(html.contains("sorts &lt;script&gt;alert(1)") && html.contains("class=\"bar\""));
    assertFalse(html.contains("<script"));
    assertFalse((html + out + found).contains("hunter2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "lzf", "snappy", "zstd"})
  void readsEachCodecWholeAndCutShort(String codec) throws IOException {
    JsonNode plain = json(stockLog()).at("/applications/0/queries");
    Path log = folder.resolve("app." + codec);
    try (OutputStream compressed =
        CompressionCodec$.MODULE$
            .createCodec(new SparkConf(), codec)
            .compressedContinuousOutputStream(Files.newOutputStream(log))) {
      for (String line : Files.readAllLines(stockLog())) {
        compressed.write((line + "\n").getBytes(UTF_8));
        compressed.flush();
      }
    }
    assertEquals(plain, json(log).at("/applications/0/queries"));

    byte[] bytes = Files.readAllBytes(log);
    Path cut = folder.resolve("app." + codec + ".inprogress");
    Files.write(cut, Arrays.copyOf(bytes, bytes.length * 3 / 4));
    assertFalse(json(cut).at("/applications/0/queries").isEmpty());
    assertEquals(1, errors.size());
    assertTrue(errors.get(0).contains("gives only"), errors::toString);
  }

  @Test
  void aFileThatIsNoLogGetsOneLineAndTheOthersAreRead() throws IOException {
    Path table = Files.writeString(folder.resolve("sales"), "a,b\n1,2\n");
    Path other = Files.writeString(folder.resolve("other"), "{\"a\": 1}");
    Path empty = Files.writeString(folder.resolve("empty"), "");
    assertEquals(1, assess(table, other, empty, folder.resolve("absent")));
    assertEquals(
        List.of(
            "sortie: " + table + " is not a Spark event log",
            "sortie: " + other + " is not a Spark event log",
            "sortie: " + empty + " holds no events",
            "sortie: " + folder.resolve("absent") + " does not exist"),
        errors);
    Path notes = Files.writeString(folder.resolve("notes.txt"), "hello");
    assertEquals(1, json(notes, logs + "/stoc*").path("applications").size());
    assertEquals(1, errors.size());
    assertTrue(errors.get(0).endsWith("unpack or rename it."), errors::toString);
  }

  @Test
  void badArgumentsAreNamedBeforeAnyLogIsRead() {
    assertEquals(2, assess(logs, "--html", folder.resolve("no/page.html")));
    assertEquals(2, assess(logs, "--top", 0));
    assertEquals(2, assess());
    assertEquals("", out);
  }
}
