package dev.sortie.internal.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** The columns that expressions read. */
public final class References {
  private References() {}

  /** Takes any list, since Java does not see that a {@code NamedExpression} is an expression. */
  public static AttributeSet of(List<?> expressions) {
    return AttributeSet.apply(Scala.seq(expressions.stream().map(Expression.class::cast).toList()));
  }
}
