package dev.sortie.arrow.internal.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.metrics.Notices;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetAsideTest {
  private static final long MIB = 1 << 20;

  @ParameterizedTest
  @CsvSource({
    "1, 8, true",
    "17, 8, false",
    "30, 8, true",
    "40, 8, false",
    "60, 8, true",
    "5, 99, true"
  })
  void noClaimReachesWhatIsSetAsideAndBothKeepToTheShare(
      long claimedMib, long wantedMib, boolean isInTheWay) {
    try (Engine engine = new Engine(66 * MIB * 8 / 7, 0, 1, new Notices() {})) {
      try (TaskSlab task = engine.openTask(List.of(), 0)) {
        AtomicBoolean hasMoved = new AtomicBoolean();
        Slab occupied = task.claim(claimedMib * MIB);
        task.occupy(() -> hasMoved.set(true));

        TaskSlab.SlabEnd end = task.setAside(wantedMib * MIB).orElseThrow();
        assertEquals(Math.min(wantedMib, 32) * MIB, end.bytes());
        assertEquals(isInTheWay, hasMoved.get());
        assertTrue(isInTheWay || !overlaps(occupied, claimedMib * MIB, end));
        assertTrue(task.setAside(MIB).isEmpty());

        for (long bytes : new long[] {MIB, task.slabLimit(), MIB}) {
          assertFalse(overlaps(task.claim(bytes), bytes, end));
          assertTrue(HeldMemory.of(engine) <= engine.slabShare());
        }
        assertFalse(overlaps(task.claim(70 * MIB), 70 * MIB, end), "an overdraft");
      }
      assertEquals(0, HeldMemory.of(engine));
    }
  }

  private static boolean overlaps(Slab slab, long bytes, TaskSlab.SlabEnd end) {
    return slab.address < end.address() + end.bytes() && end.address() < slab.address + bytes;
  }
}
