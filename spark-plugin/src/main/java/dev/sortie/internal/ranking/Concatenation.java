package dev.sortie.internal.ranking;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** Another RDD's partitions as one. Spark's {@code coalesce} would order them by their hosts. */
public final class Concatenation extends RDD<InternalRow> {
  private static final long serialVersionUID = 1L;

  private record Whole(List<Partition> parts) implements Partition {
    @Override
    public int index() {
      return 0;
    }

    /** Scala generates this for the trait, and hides it from javac. */
    @SuppressWarnings({"UnusedMethod", "ReferenceEquality", "EffectivelyPrivate"})
    public boolean org$apache$spark$Partition$$super$equals(Object other) {
      return this == other;
    }
  }

  private static final class OnAllParts extends NarrowDependency<InternalRow> {
    private static final long serialVersionUID = 1L;

    OnAllParts(RDD<InternalRow> parts) {
      super(parts);
    }

    @Override
    public Seq<Object> getParents(int whole) {
      return Scala.seq(IntStream.range(0, rdd().getNumPartitions()).boxed().toList());
    }
  }

  public Concatenation(RDD<InternalRow> parts) {
    super(parts.context(), Scala.seq(List.of(new OnAllParts(parts))), Scala.tag(InternalRow.class));
  }

  private RDD<InternalRow> parts() {
    return firstParent(Scala.tag(InternalRow.class));
  }

  @Override
  public Partition[] getPartitions() {
    return new Partition[] {new Whole(List.of(parts().partitions()))};
  }

  @Override
  public Iterator<InternalRow> compute(Partition whole, TaskContext task) {
    java.util.Iterator<Partition> waiting = ((Whole) whole).parts().iterator();
    return new AbstractIterator<>() {
      private Iterator<InternalRow> part = Scala.iterator(List.of());

      @Override
      public boolean hasNext() {
        while (!part.hasNext()) {
          if (!waiting.hasNext()) {
            return false;
          }
          part = parts().iterator(waiting.next(), task);
        }
        return true;
      }

      @Override
      public InternalRow next() {
        var unused = hasNext();
        return part.next();
      }
    };
  }
}
