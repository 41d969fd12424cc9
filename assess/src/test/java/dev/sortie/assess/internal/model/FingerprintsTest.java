package dev.sortie.assess.internal.model;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.sortie.assess.internal.log.PlanNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FingerprintsTest {
  @Test
  void aWriteIsTheSameQueryUnderEitherWriter() {
    PlanNode sort = node("Sort", " [id#1L ASC NULLS FIRST], true, 0");
    String stock = Fingerprints.of(node("WriteFiles", "", sort));
    assertEquals(stock, Fingerprints.of(node("SortieWriteFiles", "", sort)));
    assertNotEquals(stock, Fingerprints.of(sort));
  }

  @Test
  void anAggregateIsTheSameQueryAsAGroupLimit() {
    String latest = "(key=[k#1], functions=[max_by(struct(a, a#2), t#3)])";
    PlanNode scan = node("Scan", " parquet");
    PlanNode sort =
        node("WholeStageCodegen (1)", "", node("Sort", " [k#1 ASC NULLS FIRST], false, 0", scan));
    String stock =
        Fingerprints.of(
            node(
                "Project",
                " [r#4.a AS a#5]",
                node("InputAdapter", "", node("SortAggregate", latest, sort))));
    assertEquals(stock, Fingerprints.of(node("SortieGroupLimit", latest, scan)));
    assertNotEquals(
        stock, Fingerprints.of(node("SortieGroupLimit", latest.replace("max", "min"), scan)));
  }

  private static PlanNode node(String name, String arguments, PlanNode... children) {
    return new PlanNode(name, name + arguments, "", Map.of(), List.of(children));
  }
}
