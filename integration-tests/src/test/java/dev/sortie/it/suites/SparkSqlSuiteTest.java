package dev.sortie.it.suites;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.oracle.RecordedQuery;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import dev.sortie.it.fixtures.sqltests.Exemption;
import dev.sortie.it.fixtures.sqltests.Exemption.Treatment;
import dev.sortie.it.fixtures.sqltests.RecordedStatement;
import dev.sortie.it.fixtures.sqltests.SqlTestFile;
import dev.sortie.it.fixtures.sqltests.SqlTestSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Replays Spark's own SQL tests against their recorded answers, but for the exemptions in {@code
 * sql-tests/exemptions.txt}. {@code -Dsortie.sqlTests=REGEX} picks files by their path.
 */
class SparkSqlSuiteTest extends OnEachBackend {
  private static final String SORTING = "(order-by.*|limit|window|postgreSQL/window_part.)\\.sql";

  private int windowsTaken;

  static Stream<SqlTestFile> sortingFiles() throws IOException {
    return chosenFiles().filter(file -> file.name().matches(SORTING));
  }

  static Stream<SqlTestFile> otherFiles() throws IOException {
    return chosenFiles().filter(file -> !file.name().matches(SORTING));
  }

  private static Stream<SqlTestFile> chosenFiles() throws IOException {
    return runnableFiles()
        .filter(file -> file.name().matches(System.getProperty("sortie.sqlTests", ".*")));
  }

  private static Stream<SqlTestFile> runnableFiles() throws IOException {
    List<Exemption> skipped =
        Exemption.all().stream().filter(each -> each.treatment() == Treatment.SKIP_FILE).toList();
    return SqlTestFile.all().stream()
        .filter(file -> skipped.stream().noneMatch(exemption -> exemption.covers(file)));
  }

  @Override
  protected Map<String, String> startUpSettings() {
    return SqlTestSession.START_UP_SETTINGS;
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("sortingFiles")
  void sortsLimitsAndWindowsGiveTheRecordedAnswers(SqlTestFile file) throws IOException {
    replay(file);
    assertTrue(windowsTaken > 0 || !file.name().contains("window"), "Sortie took no window");
  }

  @Tag("slow")
  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("otherFiles")
  void allElseGivesTheRecordedAnswers(SqlTestFile file) throws IOException {
    replay(file);
  }

  @Test
  void everyExemptionCoversSomething() throws IOException {
    List<Exemption> unused = new ArrayList<>(Exemption.all());
    for (SqlTestFile file : SqlTestFile.all()) {
      unused.removeIf(each -> each.treatment() == Treatment.SKIP_FILE && each.covers(file));
    }
    for (SqlTestFile file : runnableFiles().toList()) {
      for (RecordedStatement statement : file.statements()) {
        unused.removeIf(each -> each.covers(file, statement));
      }
    }
    assertEquals(List.of(), unused);
  }

  private void replay(SqlTestFile file) throws IOException {
    SqlTestSession.prepare(spark, file);
    List<Exemption> exemptions = Exemption.all();
    List<Executable> checks = new ArrayList<>();
    for (RecordedStatement statement : file.statements()) {
      List<Treatment> treatments =
          exemptions.stream()
              .filter(exemption -> exemption.covers(file, statement))
              .map(Exemption::treatment)
              .toList();
      if (!treatments.contains(Treatment.SKIP)) {
        checks.add(() -> check(statement, treatments));
      }
    }
    assertFalse(checks.isEmpty(), "nothing to replay");
    assertAll(checks);
  }

  private void check(RecordedStatement statement, List<Treatment> treatments) {
    RecordedQuery query = new RecordedQuery(oracle, statement.sql());
    if (statement.error().isPresent()) {
      query.assertFailsWith(statement.error().get());
      return;
    }
    RecordedQuery.Printed printed = query.run();
    windowsTaken += new Answer(printed.rows(), printed.executed()).nodes(Oracle.WINDOW).size();
    List<String> actual = RecordedStatement.lines(printed.rows(), printed.analyzed());
    if (!treatments.contains(Treatment.RUN_ONLY)) {
      assertEquals(statement.recordedLines(), actual, statement.sql());
    }
  }
}
