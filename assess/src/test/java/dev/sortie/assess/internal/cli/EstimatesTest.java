package dev.sortie.assess.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is said of plans of each kind. */
class EstimatesTest extends CommandFixture {
  private static final long MANY_ROWS = 100_000_000;
  private static final String RANGE = "Range (0, 9)";
  private static final String SORT = "Sort [k#1 ASC NULLS FIRST], false, 0";

  private JsonNode application(MadeUpLog log) throws IOException {
    return json(log.writeTo(folder.resolve("log"))).at("/applications/0");
  }

  private static double saved(JsonNode part, String end) {
    JsonNode seconds = part.at("/estimate/cpuSavedSeconds/" + end);
    assertTrue(seconds.isNumber(), end);
    return seconds.asDouble();
  }

  private static double width(JsonNode part) {
    return saved(part, "high") - saved(part, "low");
  }

  @ParameterizedTest
  @CsvSource({
    "GpuTopN, RAPIDS",
    "CometSort, Comet",
    "PhotonTopK, Photon",
    "SortExecTransformer, Gluten",
    "NativeSort, Auron"
  })
  void knowsAnotherEnginesSort(String operator, String engine) throws IOException {
    JsonNode found =
        application(new MadeUpLog("app").query("q", MANY_ROWS, operator + " [k]", RANGE));
    assertPrinted("cannot see into the operators of " + engine, "run by " + engine);
    assertNotPrinted("does not sort", "hardly sorts");
    assertEquals(0, saved(found, "high"));
  }

  @Test
  void cannotSeeTheSortThatDeltaAddsToAWrite() throws IOException {
    application(new MadeUpLog("app").query("INSERT", MANY_ROWS, true, List.of(RANGE)));
    assertPrinted("cannot see the sort that its writer ran after planning");
    assertNotPrinted("does not sort", "hardly sorts");
  }

  @ParameterizedTest
  @CsvSource({"percentile_approx", "approx_percentile", "percentile_disc", "listagg"})
  void cannotSeeTheSortInsideAFunction(String function) throws IOException {
    String aggregate = "ObjectHashAggregate(keys=[], functions=[partial_" + function + "(k#1)])";
    application(new MadeUpLog("app").query("q", MANY_ROWS, aggregate, RANGE));
    assertPrinted("cannot see the sort inside " + function);
    assertNotPrinted("does not sort", "hardly sorts");
  }

  @Test
  void sortsThatSortieLeftAreNotCalledFew() throws IOException {
    JsonNode found = application(new MadeUpLog("app").withSortie().sort("q", MANY_ROWS));
    assertEquals("Sortie was on, and took nothing", found.path("remark").asText());
  }

  @Test
  void cannotSeeIntoRddJobsEvenBesideAGain() throws IOException {
    JsonNode found = application(new MadeUpLog("app").sort("q", MANY_ROWS).rddJob(300_000));
    assertPrinted("cannot see into its RDD jobs, which take 75% of its task time");
    assertEquals(300, found.path("unseenTaskSeconds").asDouble(), 1e-9);
  }

  @Test
  void aQueryWithNoSortHasNoRange() throws IOException {
    JsonNode query =
        application(new MadeUpLog("app").query("q", MANY_ROWS, RANGE)).at("/queries/0");
    assertEquals(List.of(0.0, 0.0), List.of(saved(query, "low"), saved(query, "high")));
    assertEquals(1, query.at("/estimate/gpuSpeedUp/high").asDouble());
    assertPrinted("it does not sort");
  }

  @Test
  void givesALikeliestSavingWithinItsRangeAndWhatThenLimitsTheJob() throws IOException {
    JsonNode found =
        application(
            new MadeUpLog("app")
                .sort("plain", MANY_ROWS)
                .query("with a UDF", MANY_ROWS, SORT, "Project [score(k#1) AS s#2]", RANGE));
    JsonNode plain = found.at("/queries/0");
    JsonNode withUdf = found.at("/queries/1");
    assertEquals("with a UDF", withUdf.path("description").asText());
    assertTrue(saved(plain, "low") < saved(plain, "likeliest"));
    assertTrue(saved(plain, "likeliest") < saved(plain, "high"));
    assertTrue(saved(withUdf, "likeliest") < saved(plain, "likeliest") / 2);
    assertTrue(withUdf.path("limit").asText().startsWith("its functions and UDFs"));
    assertPrinted("afterwards limited by its functions and UDFs");
  }

  @Test
  void showsAPossibleLossAsALoss() throws IOException {
    JsonNode application = application(new MadeUpLog("app").sort("tiny", 10));
    assertTrue(application.path("remark").asText().startsWith("would be slower"));
    JsonNode query = application.at("/queries/0");
    assertTrue(saved(query, "likeliest") < 0);
    assertPrinted("would be slower", "may lose up to");
    assertTrue(out.matches("(?s).* -\\d+ ms to .*"), out);
  }

  @Test
  void theErrorsOfDifferentJobsPartlyCancelButNotThoseOfOneJobsRuns() throws IOException {
    MadeUpLog different = new MadeUpLog("different");
    MadeUpLog repeated = new MadeUpLog("repeated");
    for (String name : "a b c d e f g h i".split(" ", -1)) {
      different.sort(name, MANY_ROWS);
      repeated.sort("a", MANY_ROWS);
    }
    JsonNode sum = application(different);
    JsonNode one = sum.at("/queries/0");
    assertEquals(9 * saved(one, "likeliest"), saved(sum, "likeliest"), 1e-6);
    assertTrue(width(sum) > 3 * width(one) && width(sum) < 6 * width(one));
    assertEquals(9 * width(one), width(application(repeated)), 1e-6);

    JsonNode total =
        json(different.writeTo(folder.resolve("first")), repeated.writeTo(folder.resolve("second")))
            .at("/total/cpuSavedSeconds");
    assertEquals(18 * saved(one, "likeliest"), total.path("likeliest").asDouble(), 1e-6);
    assertTrue(
        total.path("high").asDouble() - total.path("low").asDouble()
            < 0.9 * (width(sum) + 9 * width(one)));
    assertPrinted("In all");
  }

  @Test
  void tidiesTheLabelsOfDeltaAndIceberg() throws IOException {
    String functions = "org.apache.iceberg.spark.functions.";
    application(
        new MadeUpLog("app")
            .query(
                "/lake/sales<br/>Optimizing 3 files",
                MANY_ROWS,
                "Sort [static_invoke(%sDaysFunction$TimestampToDaysFunction.invoke(ts#7)) ASC, staticinvoke(class %sBucketFunction$BucketLong, IntegerType, invoke, 16, id#4L, IntegerType, LongType, false, true, true) ASC]"
                    .formatted(functions, functions),
                RANGE));
    assertPrinted("/lake/sales: Optimizing 3 files", "Sort [days(ts) ASC, bucket(16, id) ASC]");
  }
}
