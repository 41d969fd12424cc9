package dev.sortie.arrow.internal.task;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.external.ExternalSorter;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.ExecutionMemory;
import dev.sortie.arrow.internal.store.PagePool;
import dev.sortie.arrow.internal.store.SpillCodec;
import dev.sortie.arrow.internal.store.StreamSpillCodec;
import dev.sortie.arrow.internal.store.TaskServices;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A task with a limit on its heap and a disk that can fail. Closing it checks for leaks. */
public final class TestTask implements TaskServices, AutoCloseable {
  /** So small that most sorts have both loose blocks and shared pages. */
  public static final PagePool PAGES = new PagePool(128 << 10, 16 << 10);

  public final OperatorStatistics statistics = new OperatorStatistics();
  public final BlockStore store;
  public final TaskSlab memory;
  public final List<Path> files = new ArrayList<>();

  /** Counts down, and fails the write that brings it to 0. */
  public int failWrite;

  public boolean cancelled;

  public final LimitedPool heap;
  public final LimitedPool offHeap;

  /** Grants what is left of its limit. */
  public static final class LimitedPool implements ExecutionMemory {
    private final long limit;
    public long used;

    LimitedPool(long limit) {
      this.limit = limit;
    }

    @Override
    public synchronized long acquire(long bytes) {
      long granted = Math.min(bytes, limit - used);
      used += granted;
      return granted;
    }

    @Override
    public synchronized void release(long bytes) {
      used -= bytes;
    }
  }

  public TestTask(Engine engine, long heapLimit) {
    this(engine, heapLimit, List.of(), 0);
  }

  public TestTask(Engine engine, long heapLimit, List<String> gpus, long turn) {
    this(engine, heapLimit, 0, gpus, turn);
  }

  public TestTask(Engine engine, long heapLimit, long offHeapLimit) {
    this(engine, heapLimit, offHeapLimit, List.of(), 0);
  }

  private TestTask(Engine engine, long heapLimit, long offHeapLimit, List<String> gpus, long turn) {
    heap = new LimitedPool(heapLimit);
    offHeap = new LimitedPool(offHeapLimit);
    store = new BlockStore(PAGES, this, statistics);
    memory = engine.openTask(gpus, turn);
  }

  public OperatorContext context(BackendChoice backend, int maxRunRows) {
    return new OperatorContext(memory, store, statistics, backend, maxRunRows);
  }

  public List<List<String>> sort(ModelRows model, BackendChoice backend, int maxRunRows) {
    try (ExternalSorter sorter =
        new ExternalSorter(context(backend, maxRunRows), model.schema(), null)) {
      model.feed(memory.engine().allocator(), 1000, sorter::add);
      return model.finish(sorter);
    }
  }

  @Override
  public ExecutionMemory heap() {
    return heap;
  }

  @Override
  public Optional<ExecutionMemory> offHeap() {
    return offHeap.limit == 0 ? Optional.empty() : Optional.of(offHeap);
  }

  @Override
  public Path newSpillFile() {
    try {
      Path file = Files.createTempFile("sortie", ".spill");
      files.add(file);
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public OutputStream encrypt(OutputStream stored) throws IOException {
    if (--failWrite == 0) {
      throw new IOException("No space left on device");
    }
    return stored;
  }

  @Override
  public Optional<SpillCodec> newSpillCodec() {
    return Optional.of(new StreamSpillCodec(GZIPOutputStream::new, GZIPInputStream::new));
  }

  @Override
  public void checkCancelled() {
    if (cancelled) {
      throw new CancellationException();
    }
  }

  @Override
  public void close() {
    store.close();
    memory.close();
    assertEquals(0, heap.used, "heap not given back");
    assertEquals(0, offHeap.used, "off-heap memory not given back");
    assertEquals(List.of(), files.stream().filter(Files::exists).toList(), "files not deleted");
    assertEquals(0, HeldMemory.of(memory.engine()), "native or device memory not given back");
  }
}
