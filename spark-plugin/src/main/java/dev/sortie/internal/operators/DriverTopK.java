package dev.sortie.internal.operators;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.PackedRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.Function1;
import scala.collection.Iterator;
import scala.runtime.BoxedUnit;

/**
 * Merges each partition's first rows into the best so far as they arrive, so that the driver holds
 * no more than Spark's does.
 */
final class DriverTopK {
  private final Comparator<Candidate> order;
  private final int limit;
  private final List<Candidate> best = new ArrayList<>();

  private record Candidate(UnsafeRow row, int partition) {}

  DriverTopK(BaseOrdering ordering, int limit) {
    order =
        Comparator.<Candidate, InternalRow>comparing(Candidate::row, ordering)
            .thenComparingInt(Candidate::partition);
    this.limit = limit;
  }

  /** Runs a job over partitions that are each sorted. */
  List<UnsafeRow> firstOf(RDD<InternalRow> sorted, int fields) {
    Function1<Iterator<byte[]>, Object> toArray =
        (Function1<Iterator<byte[]>, Object> & Serializable)
            rows -> rows.toArray(Scala.tag(byte[].class));
    sorted
        .context()
        .runJob(
            PackedRows.pack(sorted),
            toArray,
            (partition, rows) -> {
              add((Integer) partition, (byte[][]) rows, fields);
              return BoxedUnit.UNIT;
            },
            Scala.tag(byte[][].class));
    return best.stream().map(Candidate::row).toList();
  }

  private void add(int partition, byte[][] rows, int fields) {
    for (byte[] row : rows) {
      best.add(new Candidate(PackedRows.unpack(row, fields), partition));
    }
    // The JDK's sort is stable, and finds the two runs that it has only to merge.
    best.sort(order);
    best.subList(Math.min(limit, best.size()), best.size()).clear();
  }
}
