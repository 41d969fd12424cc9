package dev.sortie.internal.window.buffer;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.RowField;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A function's argument: a column of the held rows, or a constant. */
public final class Operand {
  private final DataType type;
  private final RowField field;
  private final @Nullable FieldValue constant;

  private Operand(DataType type, RowField field, @Nullable FieldValue constant) {
    this.type = type;
    this.field = field;
    this.constant = constant;
  }

  /** None of these can fail, so it cannot be seen how often they are read. */
  public static boolean isSupported(Expression value) {
    return value instanceof Attribute
        || value instanceof Literal
        || (value instanceof UnscaledValue unscaled && unscaled.child() instanceof Attribute);
  }

  /** Takes one that is supported, and bound to rows of so many fields. */
  public static Operand of(Expression value, int fields) {
    // Only a decimal that its slot holds is ever unscaled.
    Expression source = value instanceof UnscaledValue unscaled ? unscaled.child() : value;
    if (source instanceof BoundReference column) {
      return new Operand(value.dataType(), new RowField(column.ordinal(), fields), null);
    }
    FieldValue constant = new FieldValue(value.dataType());
    if (((Literal) value).value() != null) {
      constant.set(
          InterpretedUnsafeProjection.createProjection(Scala.seq(List.of(value)))
              .apply(InternalRow.empty()));
    }
    return new Operand(value.dataType(), new RowField(0, fields), constant);
  }

  /** Somewhere to read it into. */
  public FieldValue newValue() {
    return new FieldValue(type);
  }

  public boolean isNull(RowCursor row) {
    return constant != null ? constant.isNull() : field.isNull(row.data, row.start);
  }

  public void read(RowCursor row, FieldValue value) {
    if (constant != null) {
      value.set(constant);
    } else {
      value.read(row.data, row.start, field);
    }
  }
}
