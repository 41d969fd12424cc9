package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.ExecutionMemory;
import dev.sortie.arrow.internal.store.SpillCodec;
import dev.sortie.arrow.internal.store.StreamSpillCodec;
import dev.sortie.arrow.internal.store.TaskEndedException;
import dev.sortie.arrow.internal.store.TaskServices;
import dev.sortie.arrow.internal.task.Engine;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/** Gives a block store Spark's execution memory, local directories, codec and encryption. */
final class SparkServices implements TaskServices {
  final BlockStore store;

  private final TaskContext task;
  private final HeapAllowance heapAllowance;
  private final SparkEnv env = SparkEnv.get();

  SparkServices(
      TaskContext task, Engine engine, HeapAllowance heapAllowance, OperatorStatistics statistics) {
    this.heapAllowance = heapAllowance;
    this.task = task;
    store = new BlockStore(engine.pages(), this, statistics);
  }

  /** The store as a consumer of one of Spark's pools. */
  private abstract class PoolConsumer extends MemoryConsumer implements ExecutionMemory {
    PoolConsumer(MemoryMode mode) {
      super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), mode);
    }

    abstract long spillStore(long bytes, boolean forItself);

    @Override
    public final long spill(long bytes, MemoryConsumer trigger) {
      try {
        return spillStore(bytes, trigger == this);
      } catch (TaskEndedException e) {
        // If this threw, Spark would lose what it has granted so far, and report that as a leak.
        return 0;
      }
    }
  }

  private final class HeapConsumer extends PoolConsumer {
    HeapConsumer() {
      super(MemoryMode.ON_HEAP);
    }

    @Override
    long spillStore(long bytes, boolean forItself) {
      return forItself ? store.spiller.spillForItself(bytes) : store.spiller.spill(bytes);
    }

    @Override
    public long acquire(long bytes) {
      return heapAllowance.acquire(this, heapAllowance.take(bytes, getUsed()));
    }

    @Override
    public void release(long bytes) {
      heapAllowance.release(this, bytes);
    }
  }

  private final class OffHeapConsumer extends PoolConsumer {
    OffHeapConsumer() {
      super(MemoryMode.OFF_HEAP);
    }

    /** What the store itself is refused here, it puts on the heap. */
    @Override
    long spillStore(long bytes, boolean forItself) {
      return forItself ? 0 : store.spillOffHeap(bytes);
    }

    @Override
    public long acquire(long bytes) {
      return acquireMemory(bytes);
    }

    @Override
    public void release(long bytes) {
      freeMemory(bytes);
    }
  }

  @Override
  public ExecutionMemory heap() {
    return new HeapConsumer();
  }

  @Override
  public Optional<ExecutionMemory> offHeap() {
    return task.taskMemoryManager().getTungstenMemoryMode() == MemoryMode.OFF_HEAP
        ? Optional.of(new OffHeapConsumer())
        : Optional.empty();
  }

  @Override
  public Path newSpillFile() {
    return env.blockManager().diskBlockManager().createTempLocalBlock()._2().toPath();
  }

  @Override
  public Optional<SpillCodec> newSpillCodec() {
    if (!env.conf().getBoolean("spark.shuffle.spill.compress", true)) {
      return Optional.empty();
    }
    CompressionCodec codec = CompressionCodec.createCodec(env.conf());
    return Optional.of(
        codec instanceof LZ4CompressionCodec
            ? new Lz4SpillCodec()
            : new StreamSpillCodec(codec::compressedOutputStream, codec::compressedInputStream));
  }

  @Override
  public OutputStream encrypt(OutputStream stored) {
    return env.serializerManager().wrapForEncryption(stored);
  }

  @Override
  public InputStream decrypt(InputStream stored) {
    return env.serializerManager().wrapForEncryption(stored);
  }

  @Override
  public void checkCancelled() {
    task.killTaskIfInterrupted();
    if (task.isCompleted()) {
      throw new TaskEndedException();
    }
  }
}
