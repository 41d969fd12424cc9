package dev.sortie.it;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** A polynomial hash of a sequence of rows: it sees their order, but not where partitions end. */
record Fingerprint(long rows, long hash) implements Serializable {
  private static final long BASE = 0x9E3779B97F4A7C15L;

  static Fingerprint of(Dataset<?> query) {
    QueryExecution execution = query.queryExecution();
    StructType schema = query.schema();
    List<Fingerprint> partitions =
        SQLExecution.withNewExecutionId(
            execution,
            Option.empty(),
            () ->
                execution
                    .toRdd()
                    .toJavaRDD()
                    .mapPartitions(rows -> List.of(of(rows, schema)).iterator())
                    .collect());
    return partitions.stream().reduce(new Fingerprint(0, 0), Fingerprint::followedBy);
  }

  private static Fingerprint of(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection projection = UnsafeProjection.create(schema);
    long count = 0;
    long hash = 0;
    for (; rows.hasNext(); count++) {
      UnsafeRow row = projection.apply(rows.next());
      hash =
          hash * BASE
              + XXH64.hashUnsafeWords(
                  row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes(), 0);
    }
    return new Fingerprint(count, hash);
  }

  private Fingerprint followedBy(Fingerprint next) {
    long shift =
        BigInteger.valueOf(BASE)
            .modPow(BigInteger.valueOf(next.rows), BigInteger.ONE.shiftLeft(Long.SIZE))
            .longValue();
    return new Fingerprint(rows + next.rows, hash * shift + next.hash);
  }
}
