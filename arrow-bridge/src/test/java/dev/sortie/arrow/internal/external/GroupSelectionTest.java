package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class GroupSelectionTest {
  @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
  void oneRunGivesJustTheWantedRowsAndSeveralLoseNone(@ForAll long seed) {
    Random random = new Random(seed);
    ModelRows model = ModelRows.random(random, 1 + random.nextInt(1500));
    int keys = model.schema().keys().size();
    int groupKeys = random.nextInt(keys + 1);
    int peerKeys = random.nextBoolean() ? keys - groupKeys : 0;
    var selection = new GroupCut(groupKeys, peerKeys, random.nextBoolean(), 1 + random.nextInt(5));
    List<List<String>> expected = wanted(model, model.sorted(), selection);

    assertEquals(expected, sort(model, selection, Integer.MAX_VALUE));
    List<List<String>> merged = sort(model, selection, 1 + random.nextInt(300));
    assertTrue(merged.containsAll(expected));
    assertEquals(expected, wanted(model, merged, selection));
  }

  private static List<List<String>> sort(ModelRows model, GroupCut selection, int runRows) {
    try (Engine engine = new Engine(32 << 20, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter =
            new ExternalSorter(task.context(CPU, runRows), model.schema(), null)) {
      sorter.wantOnly(selection);
      model.feed(engine.allocator(), 500, sorter::add);
      return model.finish(sorter);
    }
  }

  private static Comparator<List<String>> byFirstKeys(ModelRows model, int keys) {
    SortSchema all = model.schema();
    var leading = new SortSchema(all.columns(), all.rowColumns(), all.keys().subList(0, keys));
    return new ModelRows(leading, List.of()).comparator();
  }

  /** A rank is one more than the rows, or the sets of peers, that come before it in its group. */
  private static List<List<String>> wanted(
      ModelRows model, List<List<String>> sorted, GroupCut selection) {
    var byGroup = byFirstKeys(model, selection.groupKeys());
    var byPeers = byFirstKeys(model, selection.groupKeys() + selection.peerKeys());
    List<List<String>> wanted = new ArrayList<>();
    List<Integer> peerStarts = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      if (i == 0 || byGroup.compare(sorted.get(i - 1), sorted.get(i)) != 0) {
        peerStarts = new ArrayList<>(List.of(i));
      } else if (selection.peerKeys() == 0
          || byPeers.compare(sorted.get(i - 1), sorted.get(i)) != 0) {
        peerStarts.add(i);
      }
      int sets = peerStarts.size() - 1;
      int before = selection.isDense() ? sets : peerStarts.get(sets) - peerStarts.get(0);
      if (before < selection.lastRank()) {
        wanted.add(sorted.get(i));
      }
    }
    return wanted;
  }
}
