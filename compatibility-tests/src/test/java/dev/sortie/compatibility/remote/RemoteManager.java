package dev.sortie.compatibility.remote;

import dev.sortie.internal.compat.Shuffles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/**
 * Keeps Sortie's shuffles in memory, and gives their pushes back reordered, merged, and some of
 * them twice. Like Uniffle it finds an attempt by its status's location, and reads only partitions
 * of some size. Like Celeborn it cuts a skewed partition by pushes, not by map tasks.
 */
public final class RemoteManager extends SortShuffleManager {
  public static final AtomicInteger SKEW_SPLITS = new AtomicInteger();
  public static volatile ClientSide client = new ClientSide();

  /** Which of each map task's pushes to a partition is lost, counted from 1 at the end, or 0. */
  public static volatile int lostFromEnd;

  private record Stored(String attempt, int partition) {}

  private final Map<Stored, List<byte[]>> pushes = new ConcurrentHashMap<>();

  public RemoteManager(SparkConf conf) {
    super(conf);
  }

  @SuppressWarnings("unchecked")
  private static ShuffleDependency<Object, Object, Object> shuffleOf(ShuffleHandle handle) {
    return ((BaseShuffleHandle<Object, Object, Object>) handle).dependency();
  }

  private static boolean isSorties(ShuffleHandle handle) {
    return shuffleOf(handle).serializer().getClass().getName().startsWith("dev.sortie.");
  }

  @Override
  @SuppressWarnings("unchecked")
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    return isSorties(handle)
        ? (ShuffleWriter<K, V>) new Pusher(shuffleOf(handle), task)
        : super.getWriter(handle, mapId, task, metrics);
  }

  private final class Pusher extends ShuffleWriter<Object, Object> {
    final ShuffleDependency<Object, Object, Object> shuffle;
    final TaskContext task;
    final String attempt;
    final long[] lengths;

    Pusher(ShuffleDependency<Object, Object, Object> shuffle, TaskContext task) {
      this.shuffle = shuffle;
      this.task = task;
      attempt = Long.toString(task.taskAttemptId());
      lengths = new long[shuffle.partitioner().numPartitions()];
    }

    @Override
    public void write(Iterator<Product2<Object, Object>> records) throws IOException {
      client.write(
          records,
          shuffle,
          task,
          (partition, push) -> {
            lengths[partition] += push.length;
            pushes
                .computeIfAbsent(
                    new Stored(attempt, partition), key -> new CopyOnWriteArrayList<>())
                .add(push);
          });
    }

    @Override
    public long[] getPartitionLengths() {
      return lengths;
    }

    @Override
    public Option<MapStatus> stop(boolean success) {
      BlockManagerId location =
          BlockManagerId.apply(attempt, "127.0.0.1", 1, Option.apply(attempt));
      return Option.apply(Shuffles.mapStatus(location, lengths, task.taskAttemptId(), 0));
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMap,
      int endMap,
      int startPartition,
      int endPartition,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    if (!isSorties(handle)) {
      return super.getReader(handle, startMap, endMap, startPartition, endPartition, task, metrics);
    }
    List<byte[]> all = stored(handle.shuffleId(), startPartition, endPartition);
    Collections.shuffle(all, new Random(startPartition));
    List<byte[]> given = all;
    if (endMap != Integer.MAX_VALUE) {
      SKEW_SPLITS.incrementAndGet();
      int maps =
          ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker())
              .getNumAvailableOutputs(handle.shuffleId());
      given =
          new ArrayList<>(all.subList(all.size() * startMap / maps, all.size() * endMap / maps));
    }
    given.addAll(List.copyOf(given.subList(0, given.size() / 3)));
    Iterator<Product2<K, C>> records =
        (Iterator<Product2<K, C>>) client.read(given, shuffleOf(handle));
    return () -> records;
  }

  private List<byte[]> stored(int shuffle, int startPartition, int endPartition) {
    List<byte[]> found = new ArrayList<>();
    var listing =
        SparkEnv.get()
            .mapOutputTracker()
            .getMapSizesByExecutorId(shuffle, 0, Integer.MAX_VALUE, startPartition, endPartition);
    while (listing.hasNext()) {
      var held = listing.next();
      for (var blocks = held._2().iterator(); blocks.hasNext(); ) {
        int partition = ((ShuffleBlockId) blocks.next()._1()).reduceId();
        List<byte[]> own = pushes.get(new Stored(held._1().topologyInfo().get(), partition));
        for (int i = 0; i < own.size(); i++) {
          if (own.size() - i != lostFromEnd) {
            found.add(own.get(i));
          }
        }
      }
    }
    return found;
  }
}
