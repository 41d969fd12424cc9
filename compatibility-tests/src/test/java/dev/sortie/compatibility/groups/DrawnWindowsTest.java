package dev.sortie.compatibility.groups;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Comes first, since a JVM has one Spark at a time, and the other tests never stop theirs. */
@Tag("every-spark")
@Order(1)
public class DrawnWindowsTest {
  public static List<String> failures() throws IOException {
    return QueryCampaign.run("windows", WindowQuery::of);
  }

  @Test
  void everyWindowGivesWhatStockSparkGives() throws IOException {
    assertEquals(List.of(), failures());
  }
}
