package dev.sortie.compatibility.remote;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.apache.celeborn.client.ShuffleClient;
import org.apache.celeborn.common.CelebornConf;
import org.apache.celeborn.common.identity.UserIdentifier;
import org.apache.celeborn.common.write.PushState;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.celeborn.CelebornShuffleHandle;
import org.apache.spark.shuffle.celeborn.HashBasedShuffleWriter;
import org.apache.spark.shuffle.celeborn.SendBufferPool;
import org.mockito.Mockito;
import org.mockito.stubbing.Answer;
import scala.Product2;
import scala.collection.Iterator;

/** Celeborn's own writer, over a mock of its connection. */
public final class CelebornClientSide extends ClientSide {
  @Override
  void write(
      Iterator<Product2<Object, Object>> records,
      ShuffleDependency<Object, Object, Object> shuffle,
      TaskContext task,
      BiConsumer<Integer, byte[]> server)
      throws IOException {
    CelebornConf conf = new CelebornConf();
    Answer<Object> connection =
        call ->
            switch (call.getMethod().getName()) {
              case "pushData", "mergeData" -> {
                int start = call.getArgument(5);
                int length = call.getArgument(6);
                server.accept(
                    call.getArgument(3),
                    Arrays.copyOfRange(call.<byte[]>getArgument(4), start, start + length));
                yield length;
              }
              case "getPushState" -> new PushState(conf);
              case "getPartitionLocation" -> null;
              default -> Mockito.RETURNS_DEFAULTS.answer(call);
            };
    var handle =
        new CelebornShuffleHandle<>(
            "test",
            "127.0.0.1",
            0,
            new UserIdentifier("a", "b"),
            shuffle.shuffleId(),
            false,
            1,
            shuffle);
    var writer =
        new HashBasedShuffleWriter<>(
            shuffle.shuffleId(),
            handle,
            task,
            conf,
            Mockito.mock(ShuffleClient.class, connection),
            shuffle.shuffleWriterProcessor().createMetricsReporter(task),
            SendBufferPool.get(2, 30_000, 60_000));
    writer.write(records);
    writer.stop(true);
  }
}
