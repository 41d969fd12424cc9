package dev.sortie.assess.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On the logs of one job, run without Sortie and with it. */
class AssessCommandTest {
  private static final String ORDERED = "sorts <script>alert(1)</script> with password='hunter2'";
  private static final String SUMMED = "sums";
  private static final String TURNED_OFF = "turned off";

  @TempDir static Path logs;
  @TempDir Path folder;

  private String out;
  private List<String> errors;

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
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.dir", Files.createDirectory(logs.resolve(name)).toString())
            .config(settings)
            .getOrCreate()) {
      run(spark, SUMMED, "SELECT sum(id) FROM range(1000)");
      for (int rows : List.of(300_000, 300_001)) {
        run(spark, ORDERED, "SELECT xxhash64(id) k FROM range(" + rows + ") ORDER BY k");
      }
      spark.conf().set("spark.sortie.enabled", false);
      run(spark, TURNED_OFF, "SELECT id FROM range(99) SORT BY -id");
    }
  }

  private static void run(SparkSession spark, String description, String sql) {
    spark.sparkContext().setJobDescription(description);
    spark.sql(sql).write().format("noop").mode("append").save();
  }

  private int assess(Object... arguments) {
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ByteArrayOutputStream warned = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    System.setErr(new PrintStream(warned, true, UTF_8));
    try {
      return AssessCommand.execute(
          Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
      out = printed.toString(UTF_8);
      errors = warned.toString(UTF_8).lines().toList();
    }
  }

  private JsonNode json(Object... arguments) throws IOException {
    Path file = folder.resolve("found.json");
    Object[] all = Stream.concat(Stream.of("--json", file), Stream.of(arguments)).toArray();
    assertEquals(0, assess(all), () -> errors.toString());
    return new ObjectMapper().readTree(file.toFile());
  }

  private static Path stockLog() throws IOException {
    try (Stream<Path> files = Files.list(logs.resolve("stock"))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("local"))
          .findAny()
          .get();
    }
  }

  private void assertPrinted(String... texts) {
    Stream.of(texts).forEach(text -> assertTrue(out.contains(text), () -> text + " in\n" + out));
  }

  @Test
  void ranksStockSparksQueriesAndShowsTheSortsBehindEach() throws IOException {
    JsonNode applications = json(logs).path("applications");
    assertEquals(List.of(), errors);
    assertEquals("stock", applications.path(0).path("name").asText());
    JsonNode first = applications.path(0).path("queries").path(0);
    assertEquals(2, first.path("runs").asInt());
    JsonNode onCpu = first.at("/estimate/cpuSpeedUp");
    assertTrue(onCpu.path("high").asDouble() > 1.2, onCpu::toString);

    assertTrue(first.at("/estimate/gpuSpeedUp/low").asDouble() > onCpu.path("low").asDouble());
    assertEquals(List.of("READS_ONLY_KEYS", "NONE", "NONE"), first.findValuesAsText("sampling"));
    assertPrinted(
        "Exchange rangepartitioning(k ASC NULLS FIRST, 4), ENSURE_REQUIREMENTS: 300,00",
        "Sortie would take it",
        "would gain nothing: it does not sort");
  }

  @Test
  void reportsWhatSortieTookAndLeft() {
    assertEquals(0, assess(logs.resolve("sortie")));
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
  void matchesEachQueryBeforeWithItselfAfter() throws IOException {
    JsonNode found = json(logs.resolve("stock"), "--after", logs.resolve("sortie"));
    assertEquals(3, found.path("changes").size());
    assertEquals(0, found.path("unmatchedQueries").asInt());
    assertPrinted("Measured change");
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
