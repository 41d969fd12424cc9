package dev.sortie.internal.ties;

import dev.sortie.internal.keys.KeyCost;
import dev.sortie.internal.keys.KeyDigest;
import dev.sortie.internal.keys.KeyWriter;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/**
 * Writes one key into digests. Spark's interpreter evaluates it, which needs no generated class,
 * and unlike a projection copies no value.
 */
final class LaterKey {
  /** Whether it may be evaluated for rows that do not tie on the keys before it. */
  final boolean isCheap;

  /** Whether evaluating it, of which a comparison does twice as much, outweighs its digest. */
  final boolean isCostly;

  private final Expression value;
  private final KeyWriter writer;
  private final boolean descending;
  private final boolean nullsFirst;
  private final GenericInternalRow computed = new GenericInternalRow(1);

  LaterKey(SortOrder key) {
    value = key.child().freshCopyIfContainsStatefulExpression();
    writer = KeyWriter.of(key.dataType());
    descending = key.direction() instanceof Descending$;
    nullsFirst = key.nullOrdering() instanceof NullsFirst$;
    isCheap = KeyCost.isCheap(value);
    isCostly = KeyCost.isCostly(value);
  }

  void write(InternalRow row, KeyDigest digest) {
    if (value instanceof BoundReference column) {
      write(row, column.ordinal(), digest);
    } else {
      computed.update(0, value.eval(row));
      write(computed, 0, digest);
    }
  }

  private void write(InternalRow row, int field, KeyDigest digest) {
    if (digest.key(row.isNullAt(field), nullsFirst, descending)) {
      writer.write(row, field, digest);
    }
  }
}
