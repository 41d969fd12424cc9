package dev.sortie.assess.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sortie.assess.Assess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;

/** The forms that logs come in, and the ways that they are bad. */
class LogFilesTest extends CommandFixture {
  private static final String QUERIES = "/applications/0/queries";

  private final MadeUpLog log =
      new MadeUpLog("good").sort("first", 1_000_000).sort("second", 2_000_000);

  /** The parts end in the middle of queries, so only their right order gives both. */
  private final List<String> early = log.lines().subList(0, 3);

  private final List<String> middle = log.lines().subList(3, 6);
  private final List<String> late = log.lines().subList(6, log.lines().size());

  private static byte[] bytes(List<String> lines) {
    return String.join("", lines).getBytes(UTF_8);
  }

  private static Path gzip(Path file, List<String> lines) throws IOException {
    try (OutputStream zipped = new GZIPOutputStream(Files.newOutputStream(file))) {
      zipped.write(bytes(lines));
    }
    return file;
  }

  private static void put(ZipOutputStream zip, String name, List<String> lines) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(bytes(lines));
  }

  private Path historyServersZip() throws IOException {
    Path file = folder.resolve("eventLogs-app.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      put(zip, "eventlog_v2_app/appstatus_app", List.of());
      put(zip, "eventlog_v2_app/events_3_app", late);
      put(zip, "eventlog_v2_app/events_1_app", early);
      put(zip, "eventlog_v2_app/events_2_app", middle);
    }
    return file;
  }

  private JsonNode assertReadsWhole(Path location) throws IOException {
    JsonNode plain = json(log.writeTo(folder.resolve("plain"))).at(QUERIES);
    JsonNode found = json(location);
    assertEquals(List.of(), errors);
    assertEquals(1, found.path("applications").size());
    assertEquals(plain, found.at(QUERIES));
    return found.at("/applications/0");
  }

  @Test
  void readsAGzippedLog() throws IOException {
    assertReadsWhole(gzip(folder.resolve("app.gz"), log.lines()));
  }

  @Test
  void readsTheHistoryServersZip() throws IOException {
    Path zip = historyServersZip();
    assertEquals(zip + "!/eventlog_v2_app", assertReadsWhole(zip).path("log").asText());
  }

  @Test
  void joinsDatabricksPartsInTheOrderOfTheirDates() throws IOException {
    Path parts = Files.createDirectory(folder.resolve("cluster"));
    List<String> first = new ArrayList<>(early);
    first.add(0, "{\"Event\":\"DBCEventLoggingListenerMetadata\",\"Spark Version\":\"3.5.2\"}\n");
    gzip(parts.resolve("eventlog-2026-03-09--23-00.gz"), first);
    gzip(parts.resolve("eventlog-2026-03-10--00-00.gz"), middle);
    Files.write(parts.resolve("eventlog"), bytes(late));
    assertEquals("3.5.2", assertReadsWhole(parts).path("sparkVersion").asText());
    try (Stream<Path> each = Files.list(parts)) {
      assertEquals(json(parts), json(each.sorted().toArray()), "named one by one, as by a shell");
    }
  }

  @Test
  void aVeryDeepPlanIsCutOffAndItsLogIsRead() throws IOException {
    List<String> plan = new ArrayList<>(Collections.nCopies(30_000, "Project [k#1]"));
    plan.add(0, "Sort [k#1 ASC NULLS FIRST], false, 0");
    Path deep = folder.resolve("deep");
    new MadeUpLog("deep").query("deep", 9, false, plan).sort("later", 9).writeTo(deep);
    assertEquals(2, json(deep, log.writeTo(folder.resolve("plain"))).path("applications").size());
    assertEquals(List.of(), errors);
    assertPrinted(
        "cannot see the part of its plan that is over 1000 nodes deep", "later", "second");
  }

  @Test
  void aDamagedArchiveIsNamedAndTheOtherLogsAreRead() throws IOException {
    Path zip = historyServersZip();
    Path gzip = gzip(folder.resolve("app.gz"), log.lines());
    for (Path file : List.of(zip, gzip)) {
      byte[] bytes = Files.readAllBytes(file);
      Files.write(file, Arrays.copyOf(bytes, bytes.length / 3));
    }
    assertEquals(0, assess(zip, gzip, log.writeTo(folder.resolve("plain"))));
    assertTrue(errors.get(0).contains(zip + " cannot be unpacked to its end"), errors::toString);
    assertTrue(errors.get(errors.size() - 1).contains(gzip.toString()), errors::toString);
    assertPrinted("second");
  }

  @Test
  void anEventThatOutgrowsTheHeapEndsOnlyItsOwnLog() throws IOException, InterruptedException {
    Path huge = folder.resolve("huge.gz");
    try (OutputStream zipped = new GZIPOutputStream(Files.newOutputStream(huge))) {
      zipped.write(bytes(new MadeUpLog("huge").sort("before it", 9).lines().subList(0, 5)));
      zipped.write(
          "{\"Event\":\"SparkListenerSQLExecutionStart\",\"description\":\"".getBytes(UTF_8));
      byte[] mebibyte = "x".repeat(1 << 20).getBytes(UTF_8);
      for (int i = 0; i < 64; i++) {
        zipped.write(mebibyte);
      }
      zipped.write("\"}\n".getBytes(UTF_8));
    }
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Assess.class.getName(),
                huge.toString(),
                log.writeTo(folder.resolve("plain")).toString())
            .redirectErrorStream(true)
            .start();
    out = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), out);
    assertPrinted("gives only 5 events: the next needs a larger heap", "before it", "second");
  }
}
