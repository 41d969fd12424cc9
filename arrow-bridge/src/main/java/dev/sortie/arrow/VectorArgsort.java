package dev.sortie.arrow;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.external.ExternalSorter;
import dev.sortie.arrow.internal.library.VectorKey;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.ExecutionMemory;
import dev.sortie.arrow.internal.store.TaskServices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Sorts the keys of a user's batches, with each row's number as the only payload. */
final class VectorArgsort {
  private static final int NUMBER_COLUMN = 0;

  /** Where a row has its only field, after its null bits. */
  private static final int NUMBER_OFFSET = 8;

  private final List<VectorSchemaRoot> batches;
  private final List<List<VectorKey>> keyVectors = new ArrayList<>();
  private final SortSchema schema;

  private final int rows;

  /** Checks the arguments. */
  VectorArgsort(List<VectorSchemaRoot> batches, List<SortKey> keys) {
    require(!batches.isEmpty(), "batches must hold at least one batch");
    this.batches = batches;
    List<Field> fields = batches.get(0).getSchema().getFields();
    List<Integer> columns = keys.stream().map(key -> indexOf(key.column(), fields)).toList();
    for (VectorSchemaRoot batch : batches) {
      require(
          batch.getSchema().getFields().equals(fields),
          "batches must have one schema, but have " + fields + " and " + batch.getSchema());
      require(
          batch.getFieldVectors().stream().allMatch(v -> v.getValueCount() >= batch.getRowCount()),
          "batches holds one with a column that is shorter than its row count");
      keyVectors.add(columns.stream().map(c -> new VectorKey(batch.getVector(c))).toList());
    }
    long total = batches.stream().mapToLong(VectorSchemaRoot::getRowCount).sum();
    require(total <= Integer.MAX_VALUE, "batches must hold under 2^31 rows, but hold " + total);
    rows = (int) total;

    List<ColumnType> types = new ArrayList<>(List.of(ColumnType.INT32));
    List<KeyColumn> order = new ArrayList<>();
    for (SortKey key : keys) {
      ColumnType type = keyVectors.get(0).get(order.size()).type();
      order.add(new KeyColumn(types.size(), type.kind(), key.descending(), key.nullsFirst()));
      types.add(type);
    }
    schema = new SortSchema(types, 1, order);
  }

  private static int indexOf(String name, List<Field> fields) {
    List<String> names = fields.stream().map(Field::getName).toList();
    int[] found = IntStream.range(0, names.size()).filter(i -> name.equals(names.get(i))).toArray();
    require(
        found.length == 1,
        "keys: %s column is named '%s'; the columns are %s"
            .formatted(found.length == 0 ? "no" : "more than one", name, names));
    return found[0];
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }

  IntVector run(
      Engine engine, BackendChoice backend, List<String> gpus, BufferAllocator allocator) {
    OperatorStatistics statistics = new OperatorStatistics();
    IntVector order = new IntVector("order", allocator);
    try (TaskSlab memory = engine.openTask(gpus, 0);
        BlockStore store = new BlockStore(engine.pages(), new UnlimitedHeap(), statistics);
        Batch batch = new Batch(schema.columns(), engine.allocator());
        ExternalSorter sorter =
            new ExternalSorter(
                new OperatorContext(memory, store, statistics, backend, Integer.MAX_VALUE),
                schema,
                null)) {
      order.allocateNew(rows);
      load(batch, sorter);
      sorter.finish();
      RowBatch sorted = new RowBatch();
      while (sorter.hasNext()) {
        sorter.next(sorted);
        append(sorted, order);
      }
      order.getValidityBuffer().setOne(0L, (rows + 7L) / 8);
      return order;
    } catch (RuntimeException | Error e) {
      order.close();
      throw e;
    }
  }

  private void load(Batch batch, ExternalSorter sorter) {
    Memory.fill(batch.validity(NUMBER_COLUMN), (batch.capacity() + 7L) / 8, (byte) -1);
    int number = 0;
    int likely = batch.capacity();
    for (int i = 0; i < batches.size(); i++) {
      for (int from = 0, size = batches.get(i).getRowCount(); from < size; ) {
        int count = Math.min(likely, size - from);
        for (int column = 0; column < keyVectors.get(i).size(); column++) {
          count = keyVectors.get(i).get(column).copy(from, count, batch, 1 + column);
        }
        long numbers = batch.values(NUMBER_COLUMN);
        for (int row = 0; row < count; row++) {
          Memory.putInt(numbers + 4L * row, number++);
        }
        sorter.add(batch.view(count));
        from += count;
        likely = Math.min(batch.capacity(), 2 * count);
      }
    }
  }

  private static void append(RowBatch sorted, IntVector order) {
    int done = order.getValueCount();
    long to = order.getDataBufferAddress() + 4L * done;
    for (int row = 0; row < sorted.rows(); row++) {
      Memory.putInt(to + 4L * row, Memory.getInt(sorted.data(), sorted.start(row) + NUMBER_OFFSET));
    }
    order.setValueCount(done + sorted.rows());
  }

  /** The input is in memory already, so its keys may be too, and nothing spills. */
  private static final class UnlimitedHeap implements TaskServices, ExecutionMemory {
    @Override
    public ExecutionMemory heap() {
      return this;
    }

    @Override
    public long acquire(long bytes) {
      return bytes;
    }

    @Override
    public void release(long bytes) {}

    @Override
    public Path newSpillFile() {
      throw new IllegalStateException("A store that gets all the heap it asks for has spilled");
    }

    @Override
    public void checkCancelled() {}
  }
}
