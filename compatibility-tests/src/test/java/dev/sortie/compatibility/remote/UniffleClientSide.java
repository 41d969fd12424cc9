package dev.sortie.compatibility.remote;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.shuffle.reader.RssShuffleDataIterator;
import org.apache.spark.shuffle.writer.BufferManagerOptions;
import org.apache.spark.shuffle.writer.WriteBufferManager;
import org.apache.uniffle.client.api.ShuffleReadClient;
import org.apache.uniffle.client.response.CompressedShuffleBlock;
import org.apache.uniffle.common.ShuffleBlockInfo;
import org.apache.uniffle.common.ShuffleServerInfo;
import org.apache.uniffle.common.config.RssConf;
import org.mockito.Mockito;
import scala.Product2;
import scala.collection.Iterator;

/** Uniffle's own buffers, compression and record iterator. A push begins with its full length. */
public final class UniffleClientSide extends ClientSide {
  @Override
  void write(
      Iterator<Product2<Object, Object>> records,
      ShuffleDependency<Object, Object, Object> shuffle,
      TaskContext task,
      BiConsumer<Integer, byte[]> server) {
    Map<Integer, List<ShuffleServerInfo>> nowhere =
        IntStream.range(0, shuffle.partitioner().numPartitions())
            .boxed()
            .collect(Collectors.toMap(partition -> partition, partition -> List.of()));
    WriteBufferManager buffers =
        new WriteBufferManager(
            shuffle.shuffleId(),
            task.taskAttemptId(),
            new BufferManagerOptions(new SparkConf()),
            shuffle.serializer(),
            nowhere,
            task.taskMemoryManager(),
            task.taskMetrics().shuffleWriteMetrics(),
            new RssConf());
    List<ShuffleBlockInfo> blocks = new ArrayList<>();
    while (records.hasNext()) {
      Product2<Object, Object> record = records.next();
      int partition = shuffle.partitioner().getPartition(record._1());
      blocks.addAll(buffers.addRecord(partition, record._1(), record._2()));
    }
    blocks.addAll(buffers.clear());
    for (ShuffleBlockInfo block : blocks) {
      ByteBuffer data = block.getData().nioBuffer();
      ByteBuffer push = ByteBuffer.allocate(Integer.BYTES + data.remaining());
      push.putInt(block.getUncompressLength()).put(data);
      server.accept(block.getPartitionId(), push.array());
    }
    buffers.freeAllMemory();
  }

  @Override
  Iterator<?> read(List<byte[]> pushes, ShuffleDependency<Object, Object, Object> shuffle) {
    Deque<CompressedShuffleBlock> blocks = new ArrayDeque<>();
    for (byte[] push : pushes) {
      ByteBuffer data = ByteBuffer.wrap(push);
      int length = data.getInt();
      blocks.add(new CompressedShuffleBlock(data, length));
    }
    ShuffleReadClient connection = Mockito.mock(ShuffleReadClient.class);
    Mockito.when(connection.readShuffleBlockData()).thenAnswer(call -> blocks.poll());
    return new RssShuffleDataIterator<>(
        shuffle.serializer(), connection, new ShuffleReadMetrics(), new RssConf());
  }
}
