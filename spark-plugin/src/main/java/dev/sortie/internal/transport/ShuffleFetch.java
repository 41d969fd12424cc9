package dev.sortie.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.sortie.internal.interop.Scala;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.spark.MapOutputTracker;
import org.apache.spark.MapSizesByExecutorId;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.BlockStoreShuffleReader;
import org.apache.spark.shuffle.FetchFailedException;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockChunkId;
import org.apache.spark.storage.ShuffleBlockId;
import org.apache.spark.storage.ShuffleMergedBlockId;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyError;
import scala.Product2;
import scala.Tuple2;
import scala.Tuple3;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * One reducer's records from Spark's shuffle reader, and what that reader does not tell: which map
 * task each came from, and which map tasks have any.
 */
public final class ShuffleFetch implements FrameSource {
  /** What Spark says in place of a map task for output that push-based shuffle has merged. */
  private static final int MERGED = -1;

  private final RowCounter metrics;

  private final int shuffleId;
  private final Iterator<Product2<Object, Object>> records;
  private final Map<Long, Source> byMapId = new LinkedHashMap<>();
  private final Map<Integer, Source> mergedByPartition = new HashMap<>();
  private @Nullable Source current;
  private int currentPartition;

  /** A map task's output, as far as this reducer reads it. */
  private static final class Source {
    final BlockManagerId address;
    final long mapId;
    final int mapIndex;
    final int firstPartition;

    /** How many of the reducer's partitions it has rows for. */
    int partitions;

    Source(BlockManagerId address, long mapId, int mapIndex, int firstPartition) {
      this.address = address;
      this.mapId = mapId;
      this.mapIndex = mapIndex;
      this.firstPartition = firstPartition;
    }
  }

  @SuppressWarnings("unchecked")
  ShuffleFetch(
      ShuffleDependency<Object, InternalRow, InternalRow> dependency,
      ShufflePath path,
      ShuffleRange range,
      boolean inOrder,
      TaskContext task,
      scala.collection.immutable.Map<String, SQLMetric> shown) {
    metrics = new RowCounter(task, shown);
    shuffleId = dependency.shuffleId();
    SparkEnv env = SparkEnv.get();
    MapOutputTracker tracker = env.mapOutputTracker();
    var listing =
        note(
            tracker.getMapSizesByExecutorId(
                shuffleId,
                range.startMap(),
                range.endMap(),
                range.startPartition(),
                range.endPartition()));
    var streams = new StreamOpener(env, path);
    BiFunction<
            Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>>,
            Boolean,
            Iterator<Product2<Object, Object>>>
        read =
            (blocks, batched) ->
                new BlockStoreShuffleReader<>(
                        (BaseShuffleHandle<Object, Object, Object>) dependency.shuffleHandle(),
                        blocks,
                        task,
                        metrics,
                        streams,
                        env.blockManager(),
                        tracker,
                        batched)
                    .read();
    if (inOrder) {
      // All from one listing, so that they are of the same attempt of each map task.
      records =
          Scala.concat(apart(listing), one -> read.apply(Scala.iterator(List.of(one)), false));
      return;
    }
    boolean inBatches =
        SortShuffleManager.canUseBatchFetch(range.startPartition(), range.endPartition(), task);
    if (dependency.isShuffleMergeFinalizedMarked()) {
      MapSizesByExecutorId merged =
          tracker.getPushBasedShuffleMapSizesByExecutorId(
              shuffleId,
              range.startMap(),
              range.endMap(),
              range.startPartition(),
              range.endPartition());
      listing = noteMerged(merged.iter());
      inBatches &= merged.enableBatchFetch();
    }
    records = read.apply(listing, inBatches);
  }

  /** An entry for each block, by map task and then by partition. */
  private static List<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> apart(
      Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> listing) {
    var inOrder = new TreeMap<Long, Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>>();
    visit(
        listing,
        (address, block) ->
            inOrder.put(
                (long) (Integer) block._3() << 32 | ((ShuffleBlockId) block._1()).reduceId(),
                new Tuple2<>(address, Scala.bufferOf(block))));
    return List.copyOf(inOrder.values());
  }

  private Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> note(
      Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> listing) {
    return visit(
        listing,
        (address, block) -> {
          var id = (ShuffleBlockId) block._1();
          byMapId.computeIfAbsent(
                  id.mapId(),
                  mapId -> new Source(address, mapId, (Integer) block._3(), id.reduceId()))
              .partitions++;
        });
  }

  private Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> noteMerged(
      Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> listing) {
    return visit(
        listing,
        (address, block) -> {
          if (block._1() instanceof ShuffleMergedBlockId id) {
            mergedByPartition.put(
                id.reduceId(), new Source(address, MERGED, MERGED, id.reduceId()));
          }
        });
  }

  /** Goes through a listing, and gives it again. */
  private static <T> Iterator<Tuple2<BlockManagerId, Seq<T>>> visit(
      Iterator<Tuple2<BlockManagerId, Seq<T>>> listing, BiConsumer<BlockManagerId, T> visitor) {
    List<Tuple2<BlockManagerId, Seq<T>>> all = new ArrayList<>();
    Scala.javaIterator(listing).forEachRemaining(all::add);
    for (var held : all) {
      Scala.javaIterator(held._2().iterator())
          .forEachRemaining(block -> visitor.accept(held._1(), block));
    }
    return Scala.iterator(all);
  }

  public Iterator<Product2<Object, Object>> records() {
    return records;
  }

  /** Reports any damage as a fetch failure. */
  @Override
  public @Nullable Frame nextFrame() {
    try {
      return records.hasNext() ? (Frame) records.next()._2() : null;
    } catch (UncheckedIOException e) {
      throw fail(current(), requireNonNull(e.getCause()));
    }
  }

  @Override
  public void countRows(long rows) {
    metrics.countRows(rows);
  }

  @Override
  public Map<Integer, Integer> promisedPartitions() {
    return byMapId.values().stream()
        .collect(Collectors.toMap(source -> source.mapIndex, source -> source.partitions));
  }

  @Override
  public boolean hasWholeOutputs() {
    return true;
  }

  @Override
  public RuntimeException failure(int mapIndex, IOException damage) {
    return fail(
        byMapId.values().stream()
            .filter(source -> source.mapIndex == mapIndex)
            .findFirst()
            .orElseGet(this::current),
        damage);
  }

  /** Where the last record came from, or the one that could not be read. */
  private Source current() {
    return requireNonNull(current);
  }

  /** The index of the map task that the last record came from. */
  public int currentMap() {
    return current().mapIndex;
  }

  /** The first of the partitions that came in one stream with the last record. */
  public int currentPartition() {
    return currentPartition;
  }

  /** Throws what makes Spark run the map task again. */
  private RuntimeException fail(Source source, IOException damage) {
    Platform.throwException(
        new FetchFailedException(
            source.address,
            shuffleId,
            source.mapId,
            source.mapIndex,
            source.firstPartition,
            damage));
    throw new AssertionError(damage);
  }

  /** Spark's reader asks this for each stream just before it reads that stream's records. */
  private final class StreamOpener extends SerializerManager {
    private final SerializerManager sparks;

    private final ShufflePath path;

    StreamOpener(SparkEnv env, ShufflePath path) {
      super(env.serializer(), env.conf());
      this.path = path;
      sparks = env.serializerManager();
    }

    @Override
    public InputStream wrapStream(BlockId id, InputStream stored) {
      if (id instanceof ShuffleBlockChunkId merged) {
        current = mergedByPartition.get(merged.reduceId());
        currentPartition = merged.reduceId();
      } else if (id instanceof ShuffleBlockBatchId batch) {
        current = byMapId.get(batch.mapId());
        currentPartition = batch.startReduceId();
      } else {
        current = byMapId.get(((ShuffleBlockId) id).mapId());
        currentPartition = ((ShuffleBlockId) id).reduceId();
      }
      try {
        return path == ShufflePath.DIRECT
            ? sparks.wrapForEncryption(stored)
            : sparks.wrapStream(id, stored);
      } catch (RuntimeException | SnappyError e) {
        throw fail(current(), BlockSerializer.corrupt(e));
      }
    }
  }
}
