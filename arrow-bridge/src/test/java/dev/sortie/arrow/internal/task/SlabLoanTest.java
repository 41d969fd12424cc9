package dev.sortie.arrow.internal.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.kernels.internal.CountedMemory;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.junit.jupiter.api.Test;

class SlabLoanTest {
  private static final int SLOTS = 16;
  private static final long BUDGET = SLOTS * Engine.MIN_TASK_BYTES + (32 << 20);

  @Test
  void fewTasksBorrowFromIdleSlotsAndAllTogetherKeepToTheBudget() {
    try (Engine engine = new Engine(BUDGET, 0, SLOTS, new Notices() {})) {
      List<TaskSlab> tasks = new ArrayList<>();
      for (int i = 0; i < SLOTS; i++) {
        TaskSlab task = engine.openTask(List.of(), i);
        tasks.add(task);
        long bytes = task.claim(task.slabLimit()).bytes;
        assertTrue(i > 0 || bytes > 8 * engine.slabShare(), "the first task got " + bytes);
        assertTrue(HeldMemory.of(engine) <= SLOTS * engine.slabShare());
      }
      for (TaskSlab task : tasks) {
        assertEquals(engine.slabShare(), task.claim(task.slabLimit()).bytes);
      }
      tasks.forEach(TaskSlab::close);
      assertEquals(0, HeldMemory.of(engine));
    }
  }

  @Test
  void smallBuffersBeyondTheirAllowanceComeOutOfTheSlabs() {
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TaskSlab task = engine.openTask(List.of(), 0)) {
      try (ArrowBuf wideBatch = engine.allocator().buffer(16 << 20)) {
        task.claim(task.slabLimit());
        assertEquals(64 << 20, HeldMemory.of(engine));
        assertEquals((64 << 20) - wideBatch.capacity(), task.slabLimit());
      }
      assertEquals(54 << 20, task.slabLimit());
    }
  }

  @Test
  void smallBuffersThatComeAndGoDoNotReplaceAnAmpleSlab() {
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TaskSlab task = engine.openTask(List.of(), 0)) {
      Slab slab = task.claim(task.slabLimit());
      try (CountedMemory unused = new CountedMemory(6 << 20)) {
        assertSame(slab, task.claim(task.slabLimit()));
      }
      assertSame(slab, task.setAside(8 << 20).orElseThrow().slab());
    }
  }
}
