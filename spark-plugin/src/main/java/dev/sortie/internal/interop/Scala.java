package dev.sortie.internal.interop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.unsafe.Platform;
import scala.Function2;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.collection.immutable.ListMap;
import scala.collection.immutable.ListMap$;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.collection.mutable.ArrayBuffer;
import scala.concurrent.Await;
import scala.concurrent.Future;
import scala.concurrent.duration.Duration;
import scala.reflect.ClassTag;

/**
 * The few bridges between Java and Spark's Scala. They keep to what 2.12 and 2.13 share, so that
 * the jar for 2.12 differs only in the package of {@code Seq}, which the build rewrites.
 */
@SuppressWarnings("deprecation")
public final class Scala {
  private Scala() {}

  /** Turns one partition into another. */
  public interface PartitionFunction<T, U> extends Serializable {
    Iterator<U> apply(int index, Iterator<T> input);
  }

  /** Turns two partitions into one. */
  public interface PartitionZipper<A, B, U> extends Serializable {
    Iterator<U> apply(Iterator<A> left, Iterator<B> right);
  }

  public static <T> List<T> list(Seq<T> seq) {
    List<T> list = new ArrayList<>();
    javaIterator(seq.iterator()).forEachRemaining(list::add);
    return List.copyOf(list);
  }

  public static <T> Seq<T> seq(List<? extends T> list) {
    return JavaConverters.asScalaBuffer(List.<T>copyOf(list)).toList();
  }

  public static <T> Iterator<T> iterator(List<T> list) {
    return seq(list).iterator();
  }

  /** Of the kind of {@code Seq} that both Scalas have in the same package. */
  public static <T> scala.collection.Seq<T> bufferOf(T item) {
    return JavaConverters.asScalaBuffer(List.of(item));
  }

  public static <T> ArrayBuffer<T> arrayBuffer(List<T> list) {
    return (ArrayBuffer<T>) scalaIterator(list.iterator()).<T>toBuffer();
  }

  /** Opens each part only once the one before has ended. */
  public static <P, T> Iterator<T> concat(List<P> parts, Function<P, Iterator<T>> open) {
    java.util.Iterator<P> waiting = parts.iterator();
    return new AbstractIterator<>() {
      private Iterator<T> part = Scala.iterator(List.of());

      @Override
      public boolean hasNext() {
        while (!part.hasNext()) {
          if (!waiting.hasNext()) {
            return false;
          }
          part = open.apply(waiting.next());
        }
        return true;
      }

      @Override
      public T next() {
        var unused = hasNext();
        return part.next();
      }
    };
  }

  /** Gives a job's result, or throws what it failed with, unwrapped. */
  public static <T> T await(Future<T> job) {
    awaitEnd(job);
    return job.value().get().get();
  }

  public static void awaitEnd(Future<?> job) {
    try {
      Await.ready(job, Duration.Inf());
    } catch (InterruptedException | TimeoutException e) {
      Platform.throwException(e);
    }
  }

  public static <T> java.util.Iterator<T> javaIterator(Iterator<T> iterator) {
    return JavaConverters.asJavaIterator(iterator);
  }

  public static <T> Iterator<T> scalaIterator(java.util.Iterator<T> iterator) {
    return JavaConverters.asScalaIterator(iterator);
  }

  public static <K> List<K> keys(Map<K, ?> map) {
    List<K> keys = new ArrayList<>();
    javaIterator(map.keysIterator()).forEachRemaining(keys::add);
    return keys;
  }

  public static <K, V> Map<K, V> copy(scala.collection.Map<K, V> map) {
    return Scala.<K, V>withAll(ListMap$.MODULE$.empty(), map);
  }

  public static <K, V> java.util.Map<K, V> javaMap(scala.collection.Map<K, V> map) {
    return JavaConverters.mapAsJavaMap(map);
  }

  public static <K, V> Map<K, V> updated(Map<K, V> map, K key, V value) {
    return Scala.<K, V>withAll(ListMap$.MODULE$.empty(), map).<V>updated(key, value);
  }

  public static <K, V> Map<K, V> union(Map<K, V> first, Map<K, V> second) {
    return withAll(Scala.<K, V>withAll(ListMap$.MODULE$.empty(), first), second);
  }

  /** A {@code ListMap} keeps its order, which is the order in which the SQL tab lists metrics. */
  private static <K, V> ListMap<K, V> withAll(ListMap<K, V> map, scala.collection.Map<K, V> more) {
    for (Iterator<Tuple2<K, V>> entries = more.iterator(); entries.hasNext(); ) {
      Tuple2<K, V> entry = entries.next();
      map = map.<V>updated(entry._1(), entry._2());
    }
    return map;
  }

  public static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag.apply(type);
  }

  public static <T, U> RDD<U> mapPartitions(
      RDD<T> parent, Class<?> resultType, PartitionFunction<T, U> function) {
    return parent.mapPartitionsWithIndex(new IndexedFunction<>(function), false, tag(resultType));
  }

  /** Runs a job, and gives the items of these partitions in order. */
  public static List<byte[]> collect(RDD<byte[]> items, IntStream partitions) {
    Seq<Object> chosen = Scala.<Object>seq(partitions.boxed().toList());
    byte[][][] results =
        (byte[][][])
            items
                .context()
                .runJob(items, new ItemsToArray(), chosen, Scala.<byte[][]>tag(byte[][].class));
    return Stream.of(results).flatMap(Stream::of).toList();
  }

  // Spark parses the class file around each lambda that it is given, which small queries notice.

  private static final class IndexedFunction<T, U>
      implements Function2<Object, Iterator<T>, Iterator<U>>, Serializable {
    private static final long serialVersionUID = 1L;

    private final PartitionFunction<T, U> function;

    IndexedFunction(PartitionFunction<T, U> function) {
      this.function = function;
    }

    @Override
    public Iterator<U> apply(Object index, Iterator<T> input) {
      return function.apply((Integer) index, input);
    }
  }

  private record ItemsToArray()
      implements Function2<TaskContext, Iterator<byte[]>, byte[][]>, Serializable {
    @Override
    public byte[][] apply(TaskContext task, Iterator<byte[]> items) {
      List<byte[]> all = new ArrayList<>();
      javaIterator(items).forEachRemaining(all::add);
      return all.toArray(byte[][]::new);
    }
  }

  public static <A, B, U> RDD<U> zipPartitions(
      RDD<A> left, RDD<B> right, Class<?> resultType, PartitionZipper<A, B, U> zipper) {
    Function2<Iterator<A>, Iterator<B>, Iterator<U>> adapted =
        (Function2<Iterator<A>, Iterator<B>, Iterator<U>> & Serializable) zipper::apply;
    return left.zipPartitions(right, adapted, right.elementClassTag(), tag(resultType));
  }
}
