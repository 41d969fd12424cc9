package dev.sortie.internal.window;

import dev.sortie.internal.window.buffer.FieldValue;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * What a column makes of its function's result. Spark's optimizer sums short decimals as longs, and
 * averages them as doubles, and turns the results back with such an expression.
 */
final class ResultConversion {
  /** A double that is further than this share of itself from a half rounds as its digits do. */
  private static final double ROUNDING_MARGIN = 1e-15;

  final FieldValue source;
  private final FieldValue result;
  private final Expression conversion;

  /** Whether it makes a short decimal of an unscaled value. */
  private final boolean rescales;

  /** Above zero if it divides a double by this, and casts the quotient to a short decimal. */
  private final double divisor;

  /** Of the decimal's unscaled values. */
  private final double range;

  private final double scale;
  private @Nullable UnsafeProjection projection;

  ResultConversion(WindowCall call, FieldValue result) {
    this.result = result;
    source = new FieldValue(call.call().dataType());
    conversion = overOnlyField(call.column());
    boolean isShortDecimal = result.type() instanceof DecimalType && result.isInteger();
    range = isShortDecimal ? Math.pow(10, ((DecimalType) result.type()).precision()) : 0;
    scale = isShortDecimal ? Math.pow(10, ((DecimalType) result.type()).scale()) : 0;
    rescales =
        call.column() instanceof MakeDecimal make && make.child() instanceof WindowExpression;
    divisor =
        scale >= 1
                && call.column() instanceof Cast cast
                && cast.child() instanceof Divide quotient
                && quotient.left() instanceof WindowExpression
                && quotient.right() instanceof Literal literal
                && literal.value() instanceof Double number
            ? number
            : 0;
  }

  private static Expression overOnlyField(Expression value) {
    return value instanceof WindowExpression
        ? new BoundReference(0, value.dataType(), true)
        : value.mapChildren(ResultConversion::overOnlyField);
  }

  void apply() {
    if (source.isNull() && (rescales || divisor > 0)) {
      result.setNull();
    } else if (rescales && Math.abs(source.toDouble()) < range / 2) {
      result.setInteger(source.integer());
    } else if (!(divisor > 0 && round(source.toDouble() / divisor))) {
      if (projection == null) {
        projection = UnsafeProjection.create(conversion);
      }
      result.set(projection.apply(source.asRow()));
    }
  }

  /** Spark prints the double and rounds its digits. Returns false where only that can tell. */
  private boolean round(double value) {
    double unscaled = Math.abs(value) * scale;
    double fraction = unscaled - Math.floor(unscaled);
    boolean isClear = unscaled < range / 2 && Math.abs(fraction - 0.5) > unscaled * ROUNDING_MARGIN;
    if (isClear) {
      long rounded = (long) unscaled + (fraction > 0.5 ? 1 : 0);
      result.setInteger(value < 0 ? -rounded : rounded);
    }
    return isClear;
  }
}
