package dev.sortie.internal;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import scala.Function2;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The few bridges between Java and Spark's Scala. */
public final class Scala {
  private Scala() {}

  /** Turns one partition into another. */
  public interface PartitionFunction<T, U> extends Serializable {
    Iterator<U> apply(int index, Iterator<T> input);
  }

  public static <T> List<T> list(Seq<T> seq) {
    return List.copyOf(CollectionConverters.asJava(seq));
  }

  public static <T> Seq<T> seq(List<? extends T> list) {
    return CollectionConverters.asScala(List.<T>copyOf(list)).toList();
  }

  public static <T> Iterator<T> iterator(List<T> list) {
    return seq(list).iterator();
  }

  public static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag.apply(type);
  }

  public static <T, U> RDD<U> mapPartitions(
      RDD<T> parent, Class<?> resultType, PartitionFunction<T, U> function) {
    Function2<Object, Iterator<T>, Iterator<U>> adapted =
        (Function2<Object, Iterator<T>, Iterator<U>> & Serializable)
            (index, input) -> function.apply((Integer) index, input);
    return parent.mapPartitionsWithIndexInternal(adapted, false, false, tag(resultType));
  }
}
