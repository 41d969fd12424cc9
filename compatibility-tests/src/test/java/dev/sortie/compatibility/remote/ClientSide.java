package dev.sortie.compatibility.remote;

import dev.sortie.internal.interop.Scala;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import scala.Product2;
import scala.collection.Iterator;

/** Turns a map task's records into pushes, and back. This one pushes each record alone. */
public class ClientSide {
  /** Gives each push with its partition. */
  void write(
      Iterator<Product2<Object, Object>> records,
      ShuffleDependency<Object, Object, Object> shuffle,
      TaskContext task,
      BiConsumer<Integer, byte[]> server)
      throws IOException {
    while (records.hasNext()) {
      Product2<Object, Object> record = records.next();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      shuffle
          .serializer()
          .newInstance()
          .serializeStream(bytes)
          .writeKey(record._1(), Scala.tag(Object.class))
          .writeValue(record._2(), Scala.tag(Object.class))
          .close();
      server.accept(shuffle.partitioner().getPartition(record._1()), bytes.toByteArray());
    }
  }

  /** As one stream, which may be empty. */
  Iterator<?> read(List<byte[]> pushes, ShuffleDependency<Object, Object, Object> shuffle) {
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    pushes.forEach(merged::writeBytes);
    return shuffle
        .serializer()
        .newInstance()
        .deserializeStream(new ByteArrayInputStream(merged.toByteArray()))
        .asKeyValueIterator();
  }
}
