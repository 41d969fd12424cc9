package dev.sortie.arrow.internal.task;

import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.kernels.internal.table.Backend;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;

/** Looks inside an engine for the native and device memory that tasks hold. */
public final class HeldMemory {
  private HeldMemory() {}

  /** Leaves out what is idle in the pools. */
  public static long of(Engine engine) {
    long bytes = engine.allocator().getAllocatedMemory() + inSlabs(field(engine, "slabs"));
    for (Object gpu : ((Map<?, ?>) field(field(engine, "gpus"), "byAddress")).values()) {
      if (field(gpu, "backend") instanceof Backend open) {
        bytes += open.deviceMemory().inUse();
      }
    }
    return bytes;
  }

  private static long inSlabs(Object pool) {
    synchronized (pool) {
      List<?> idle = (List<?>) field(pool, "idle");
      return (long) field(pool, "allocatedBytes")
          - idle.stream().mapToLong(slab -> ((Slab) slab).bytes).sum();
    }
  }

  private static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
