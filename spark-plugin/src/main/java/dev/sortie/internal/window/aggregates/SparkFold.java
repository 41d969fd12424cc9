package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.window.buffer.FieldValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/**
 * Runs Spark's own expressions for an exact {@code sum} or {@code avg}, which know what an overflow
 * means and which error it is. They are compiled only once they are needed.
 */
final class SparkFold {
  private final DeclarativeAggregate function;
  private final List<Attribute> input;

  /** The sum, and then perhaps whether it is empty, or the count. */
  private final List<AttributeReference> state;

  private final InternalRow buffer;
  private final JoinedRow joined = new JoinedRow();
  private @Nullable MutableProjection update;
  private @Nullable UnsafeProjection evaluation;

  SparkFold(DeclarativeAggregate function, List<Attribute> input) {
    this.function = function;
    this.input = input;
    state = Scala.list(function.aggBufferAttributes());
    buffer = new SpecificInternalRow(Scala.seq(state.stream().map(Expression::dataType).toList()));
  }

  DataType sumType() {
    return state.get(0).dataType();
  }

  /** Goes on from the exact sum of so many values. */
  void resume(long high, long low, long count) {
    boolean tracksEmptiness = state.size() > 1;
    if (count == 0 && !tracksEmptiness) {
      buffer.setNullAt(0);
    } else if (sumType() instanceof DecimalType type) {
      byte[] unscaled = ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
      BigDecimal sum = new BigDecimal(new BigInteger(unscaled), type.scale());
      buffer.update(0, Decimal.apply(sum, type.precision(), type.scale()));
    } else if (sumType() instanceof YearMonthIntervalType) {
      buffer.setInt(0, (int) low);
    } else {
      buffer.setLong(0, low);
    }
    if (function instanceof Average) {
      buffer.setLong(1, count);
    } else if (tracksEmptiness) {
      buffer.setBoolean(1, count == 0);
    }
  }

  void add(InternalRow row) {
    if (update == null) {
      List<Attribute> both = Stream.concat(state.stream(), input.stream()).toList();
      update = MutableProjection.create(function.updateExpressions(), Scala.seq(both));
      update.target(buffer);
    }
    var unused = update.apply(joined.apply(buffer, row));
  }

  void evaluate(FieldValue result) {
    if (evaluation == null) {
      evaluation = UnsafeProjection.create(RowLayout.bind(function.evaluateExpression(), state));
    }
    result.set(evaluation.apply(buffer));
  }
}
